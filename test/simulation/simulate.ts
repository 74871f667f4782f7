import { deploymentFor } from '../../functions/local/pipeline.js';
import { MINUTE_MS } from '../../shared/model/time.js';
import { FleetBuilder } from '../../shared/replay/builder/fleet.js';
import { replayWorld } from '../../shared/replay/world.js';
import { chanceOf } from './chance.js';
import { Judge, type Violation } from './judge.js';
import { Platform } from './platform.js';
import { openQuickTable } from './table.js';
import { type Incident, inhabit } from './truth.js';
import { VirtualTime } from './virtual-time.js';
import { exposedTo, type Outage, outagesOf } from './weather.js';

const BEFORE_MS = 6 * MINUTE_MS;
const STORM_MS = 90 * MINUTE_MS;
/** An unreachable cluster's longest back-off, then a second sighting and the wait between additions to an incident. */
const CALM_MS = 54 * MINUTE_MS;

/** Goes bad for the whole storm. It is first in each of dispatch's batches. */
const BAD_ACCOUNT = '111111111111';
/** Has every kind of fault, now and then. */
const STORMY_ACCOUNT = '222222222222';
/** Has no faults but those of the witness's neighbour. */
const CALM_ACCOUNT = '333333333333';

export interface Outcome {
  seed: number;
  violations: Violation[];
  /** How often each fault was injected. */
  faults: Record<string, number>;
  counts: Judge['counts'];
  /** What happened, minute by minute. */
  trace: string[];
}

/** Runs the real handlers over two and a half hours of a changing fleet. A seed gives the same run every time. */
export async function simulate(seed: number): Promise<Outcome> {
  const fleet = new FleetBuilder();
  const time = new VirtualTime(fleet.now);
  const storm = { from: fleet.now + BEFORE_MS, to: fleet.now + BEFORE_MS + STORM_MS };
  const plan = chanceOf(seed, 'plan');
  const incidents: Incident[] = [];
  const homes = { outpost: BAD_ACCOUNT, gale: STORMY_ACCOUNT, neighbour: CALM_ACCOUNT, witness: CALM_ACCOUNT };
  for (const [name, account] of Object.entries(homes)) {
    const region = fleet.account(account, `account-${account[0]}`).region();
    if (account === STORMY_ACCOUNT) region.data.pageSize = plan.oneOf([3, 5, 1000]);
    inhabit(region.cluster(name, { logs: plan.happens(0.3) }), chanceOf(seed, name), storm, incidents);
  }

  const always = (calls: RegExp, faults: Outage['fault'][]) => ({
    ...storm,
    calls,
    fault: plan.oneOf(faults),
    probability: 1,
  });
  const badAccountCrashes = plan.happens(0.3);
  const outages: Outage[] = [
    ...outagesOf(plan, storm, { account: STORMY_ACCOUNT }, plan.between(3, 10)),
    {
      account: CALM_ACCOUNT,
      cluster: 'neighbour',
      ...always(plan.oneOf([/./, /^kubernetes:/]), ['timeout', 'denial', 'throttling', 'broken page']),
    },
    ...(badAccountCrashes
      ? []
      : [
          {
            account: BAD_ACCOUNT,
            ...always(plan.oneOf([/./, /^(ec2|eks):/]), ['timeout', 'denial', 'throttling', 'expired credentials']),
          },
        ]),
  ];
  const platformRisk = plan.oneOf([0, 0.03, 0.12]);
  const risks = {
    [BAD_ACCOUNT]: badAccountCrashes ? 0.6 : 0,
    [STORMY_ACCOUNT]: plan.oneOf([0.05, 0.2]),
    [CALM_ACCOUNT]: 0,
  };

  const judge = new Judge(time, incidents, 'witness');
  const faults: Outcome['faults'] = {};
  const trace: string[] = [];
  const injected = (fault: string) => {
    faults[fault] = (faults[fault] ?? 0) + 1;
  };
  const trailLagMs = plan.between(0, 15) * MINUTE_MS;
  const world = exposedTo(replayWorld(fleet.file, time), {
    clock: time,
    chance: chanceOf(seed, 'weather'),
    outages,
    trailLagMs,
    injected,
  });
  const table = openQuickTable();
  const platform = new Platform({
    time,
    chance: chanceOf(seed, 'platform'),
    judge,
    table,
    ports: { ...world, ...deploymentFor(fleet.file) },
    risk: (account) =>
      time.now() < storm.from || time.now() >= storm.to ? 0 : account ? risks[account] : platformRisk,
    injected,
    trace: (text) => trace.push(`${judge.minute().padStart(5)} ${text}`),
  });

  platform.start();
  await time.runUntil(storm.to + CALM_MS, (now) => fleet.advanceTo(now));
  judge.conclude(platform.runs);

  const span = (from: number, to: number | undefined) =>
    `from ${judge.minute(from)}${to ? ` to ${judge.minute(to)}` : ''}`;
  const plot = [
    ...outages.map(
      (one) =>
        `${one.fault} of ${one.calls} in ${one.cluster ?? one.account} (${one.probability}) ${span(one.from, one.to)}`,
    ),
    ...incidents.map(
      (one) =>
        `${one.story} in ${one.group.cluster.name}/${one.group.name} ${span(one.startedAt, one.endedAt)} [${[...one.victims]}]`,
    ),
  ];
  return { seed, violations: judge.violations, faults, counts: judge.counts, trace: [...plot, ...trace] };
}
