import { referenceFleet } from './reference-fleet.js';
import { startStepped } from './stepped.js';

async function invocationsOf(scale) {
  const stepped = await startStepped(referenceFleet(scale));
  await stepped.run(6, { drain: true });
  await stepped.stop();
  return stepped.invocations;
}

/** CPU time of the first six minutes: every scope once, and those with clusters again. The first run only warms up. */
export async function scale() {
  await invocationsOf(1);
  const fleets = [await invocationsOf(1), await invocationsOf(10)];
  return ['audit', 'dispatch', 'notify', undefined].map((name) => {
    const [one, ten] = fleets.map((all) => {
      const runs = all.filter((run) => run.name === (name ?? run.name));
      return { runs: runs.length, seconds: runs.reduce((sum, run) => sum + run.cpuMs, 0) / 1000 };
    });
    const cells = [one, ten].map(({ runs, seconds }) => `${seconds.toFixed(1)} s in ${runs} runs`);
    return [name ?? 'All', ...cells, `${(ten.seconds / one.seconds).toFixed(1)} times`];
  });
}
