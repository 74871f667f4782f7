import { auditSettingsSchema } from '../../shared/config/audit-settings.js';
import { type Fleet, scopesOf } from '../../shared/replay/fleet-file.js';
import { replayWorld } from '../../shared/replay/world.js';
import { scan } from '../../shared/sweep/scan.js';

/** The report of a scan of the whole fleet, through the member role. */
export async function scanFleet(fleet: Fleet, world = replayWorld(fleet)) {
  const targets = scopesOf(fleet).map(({ region, ...account }) => {
    const roleArn = `arn:${account.partition}:iam::${account.account}:role/RollcallMember`;
    return { ...account, world, homeRegion: region, regions: [region], roleArn, principalArn: roleArn };
  });
  return (await scan(targets, Date.parse(fleet.now), { settings: auditSettingsSchema.parse({}) })).report;
}
