import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { auditSettingsSchema } from '../../shared/config/audit-settings.js';
import { bootCollectors } from '../../shared/evidence/boot.js';
import { CallError } from '../../shared/model/errors.js';
import { anInstance, aSuspect, INSTANCE_ID } from '../support/builders.js';
import { base64, NODEADM_FAILED, nodeConfig } from '../support/user-data.js';

function sourcesWith(answer, settings = {}) {
  const sent = [];
  const send = async ({ input }) => {
    sent.push(input);
    return answer(input);
  };
  const unreadable = () => Promise.reject(new CallError('ec2:DescribeImages', 'denied', 'No.'));
  const aws = { client: () => ({ send }) };
  return { sent, aws, settings: auditSettingsSchema.parse(settings), once: (_, read) => read(), evidence: unreadable };
}

const giving = (bytes) => sourcesWith(() => ({ UserData: bytes ? { Value: base64(bytes) } : {} }));

const failingOnLatest = (code) =>
  sourcesWith(({ Latest }) => {
    if (Latest) throw new CallError('ec2:GetConsoleOutput', 'error', code, code);
    return { Output: base64(NODEADM_FAILED) };
  });

describe('the boot collectors', () => {
  it('read user data', async () => {
    const sources = giving(nodeConfig());
    expect(await bootCollectors.userData(aSuspect(), sources)).toMatchObject({ clusterName: 'shop' });
    expect(sources.sent).toEqual([{ InstanceId: INSTANCE_ID, Attribute: 'userData' }]);
  });

  it('take no user data for a fact only while the instance lives', async () => {
    expect(await bootCollectors.userData(aSuspect(), giving())).toMatchObject({ joins: 'no' });
    const gone = aSuspect({ instance: anInstance({ state: 'terminated' }) });
    await expect(bootCollectors.userData(gone, giving())).rejects.toMatchObject({ kind: 'not-found' });
  });

  it('report user data that is refused as missing', async () => {
    await expect(bootCollectors.userData(aSuspect(), giving(gzipSync(Buffer.alloc(1e6))))).rejects.toThrow('512 KiB');
  });

  it('fall back on the snapshot for Xen, and for nothing else', async () => {
    expect(await bootCollectors.console(aSuspect(), failingOnLatest('UnsupportedOperation'))).toMatchObject([
      { sign: 'failed' },
    ]);
    await expect(bootCollectors.console(aSuspect(), failingOnLatest('InternalError'))).rejects.toThrow('InternalError');
  });

  it.each([
    ['userData', 'readUserData'],
    ['console', 'readConsoleOutput'],
  ])('make no call for %s when it is switched off', async (key, setting) => {
    const sources = sourcesWith(() => ({}), { [setting]: false });
    await expect(bootCollectors[key](aSuspect(), sources)).rejects.toMatchObject({
      kind: 'skipped',
      message: expect.stringContaining('switched off'),
    });
    expect(sources.sent).toEqual([]);
  });

  it('give a profile when nothing could be read', async () => {
    const suspect = aSuspect({ instance: anInstance({ platform: 'windows' }) });
    expect(await bootCollectors.boot(suspect, giving())).toMatchObject({ os: 'windows', usesProxy: undefined });
  });
});
