import { describe, expect, it } from 'vitest';
import { imdsDisabled } from '../../../shared/rules/boot/imds-disabled.js';
import { aCluster, anInstance } from '../../support/builders.js';
import { bootCause, bootVerdict } from '../../support/user-data.js';
import { denied } from '../../support/verdict.js';

const instance = anInstance({ metadataDisabled: true });

describe('boot/imds-disabled', () => {
  it.each([
    ['it is off', { instance }, 'confirmed'],
    ['nothing else could be read', { instance, userData: denied, console: denied }, 'confirmed'],
    ['it was switched off under an EKS node', { instance, kind: 'not-ready' }, 'confirmed'],
    [
      'it was switched off under a self-run node',
      { instance, kind: 'not-ready', cluster: aCluster({ flavour: 'kops' }) },
      'possible',
    ],
    ['it is on', {}, 'clear'],
  ])('when %s', (_, machine, verdict) => {
    expect(bootVerdict(imdsDisabled, machine)).toBe(verdict);
  });

  it('gives a command only for an instance that still exists', () => {
    expect(bootCause(imdsDisabled, { instance }).fix).toContain(`--instance-id ${instance.id} --http-endpoint enabled`);
    expect(bootCause(imdsDisabled, { instance: { ...instance, state: 'terminated' } }).fix).not.toContain('aws ec2');
  });
});
