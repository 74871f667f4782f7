import { readConsole, readUserData } from '../aws/boot-output.js';
import { CallError } from '../model/errors.js';
import type { BootEvidence } from '../model/evidence/boot.js';
import { isGone } from '../model/fleet.js';
import { attempt, valueOr } from '../model/reading.js';
import { bootProfile } from '../user-data/profile.js';
import { type Collectors, instanceOf } from './collector.js';

const USER_DATA_CALL = 'ec2:DescribeInstanceAttribute';

const switchedOff = (call: string, what: string, setting: string) =>
  new CallError(call, 'skipped', `Reading ${what} is switched off (${setting}).`);

export const bootCollectors: Collectors<BootEvidence> = {
  async userData(suspect, { aws, settings, once }) {
    if (!settings.readUserData) throw switchedOff(USER_DATA_CALL, 'user data', 'readUserData');
    const instance = instanceOf(suspect);
    const userData = await once(`user-data/${instance.id}`, () => readUserData(aws, instance.id));
    if (userData.refused) throw new CallError(USER_DATA_CALL, 'skipped', userData.refused);
    if (userData.format === 'empty' && isGone(instance))
      throw new CallError(USER_DATA_CALL, 'not-found', 'EC2 gave no user data for the terminated instance.');
    return userData;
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
