import { referenceFleet } from './reference-fleet.js';
import { startStepped } from './stepped.js';

async function cpuOf(scale) {
  const stepped = await startStepped(referenceFleet(scale));
  const before = process.cpuUsage();
  await stepped.run(6, { drain: true });
  const { user, system } = process.cpuUsage(before);
  await stepped.stop();
  return { seconds: (user + system) / 1e6, sweeps: stepped.invocations.filter(({ name }) => name === 'audit').length };
}

/** CPU time of the first six minutes: every scope once, and those with clusters again. The first run only warms up. */
export async function scale() {
  await cpuOf(1);
  const [one, ten] = [await cpuOf(1), await cpuOf(10)];
  return [
    ['The reference fleet', `${one.seconds.toFixed(0)} s for ${one.sweeps} sweeps`],
    [
      'Ten times that',
      `${ten.seconds.toFixed(0)} s for ${ten.sweeps} sweeps: ${(ten.seconds / one.seconds).toFixed(1)} times`,
    ],
  ];
}
