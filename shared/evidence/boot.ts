import { readConsole, readUserData } from '../aws/boot-output.js';
import { CallError } from '../model/errors.js';
import type { BootEvidence } from '../model/evidence/boot.js';
import { attempt, valueOr } from '../model/reading.js';
import { bootProfile } from '../user-data/profile.js';
import { type Collectors, instanceOf } from './collector.js';

const switchedOff = (call: string, what: string, setting: string) =>
  new CallError(call, 'skipped', `Reading ${what} is switched off (${setting}).`);

export const bootCollectors: Collectors<BootEvidence> = {
  async userData(suspect, { aws, settings, once }) {
    if (!settings.readUserData) throw switchedOff('ec2:DescribeInstanceAttribute', 'user data', 'readUserData');
    const { id } = instanceOf(suspect);
    return once(`user-data/${id}`, () => readUserData(aws, id));
  },

  async console(suspect, { aws, settings }) {
    if (!settings.readConsoleOutput) throw switchedOff('ec2:GetConsoleOutput', 'console output', 'readConsoleOutput');
    return readConsole(aws, instanceOf(suspect).id);
  },

  async boot(suspect, sources) {
    const [image, userData] = await Promise.all([
      attempt('image', () => sources.evidence('image')),
      attempt('userData', () => sources.evidence('userData')),
    ]);
    return bootProfile(suspect, valueOr(image) ?? undefined, valueOr(userData));
  },
};
