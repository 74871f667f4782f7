// What a launch loop costs in table units as it ages, since its finding grows until it lists all the instances it can.
import { FleetBuilder } from '../../shared/replay/builder/fleet.js';
import { quickWorld } from '../support/quick-world.js';
import { HOURS_A_MONTH, storing, sum } from './cost.js';
import { addCluster, REFERENCE, startLoop } from './reference-fleet.js';
import { startStepped } from './stepped.js';

const SHOWN_HOURS = [1, 6, 24];

export async function loop() {
  const fleet = new FleetBuilder();
  startLoop(fleet, addCluster(fleet.account().region(), 0).cluster);
  const stepped = await startStepped(fleet, { worldOf: quickWorld });
  await stepped.run(10);
  const rows = [];
  for (let hour = 1; hour <= Math.max(...SHOWN_HOURS); hour++) {
    stepped.invocations.length = 0;
    await stepped.run(60);
    const uses = stepped.invocations.flatMap(({ tableUses }) => tableUses);
    const own = uses.filter(({ item }) => ['finding#', 'name#', 'memory#', 'launches'].includes(item));
    const monthly = sum(own, storing) * HOURS_A_MONTH * REFERENCE.failing;
    if (SHOWN_HOURS.includes(hour))
      rows.push([
        `The findings, memories and ledgers of ${REFERENCE.failing} loops in hour ${hour}`,
        `$${monthly.toFixed(2)} a month`,
      ]);
  }
  await stepped.stop();
  return rows;
}
