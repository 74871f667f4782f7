import { MINUTE_MS, SECOND_MS } from '../../shared/model/time.js';
import { FleetBuilder } from '../../shared/replay/builder/fleet.js';
import { startStepped } from './stepped.js';

const PHASE_STEP_MS = 20 * SECOND_MS;
const GIVE_UP_MINUTES = 30;
/** The average that AWS states for trails. */
const TRAIL_DELAY_MS = 5 * MINUTE_MS;

const unmapped = (workers) => {
  workers.cluster.unmap(workers.template.role);
  workers.launch().boot();
};
const denied = (workers) => {
  const machine = workers.launch();
  const at = machine.launchedAt + 30 * SECOND_MS;
  workers.fleet.after(30 * SECOND_MS + TRAIL_DELAY_MS, () =>
    machine.called('ec2:DescribeInstances', { denied: true, at }),
  );
};

const SCENARIOS = [
  ['`full`, Karpenter', 'karpenter', false, unmapped],
  ['`full`, managed group', 'managed', false, unmapped],
  ['`aws-only`, Karpenter', 'karpenter', true, unmapped],
  ['`aws-only`, managed group, cause in its settings', 'managed', true, unmapped],
  ['`aws-only`, managed group, cause only in CloudTrail, 5 minutes late', 'managed', true, denied],
];

async function minutesToAlert(kind, isPrivate, fail, phaseMs) {
  const fleet = new FleetBuilder();
  const cluster = fleet.account().region().cluster();
  cluster.group('system').grow(2);
  const workers = cluster.group('workers', { kind });
  if (isPrivate) cluster.refuseAuditor('timeout');
  const stepped = await startStepped(fleet);
  await stepped.run(4);
  const summaries = stepped.messages.length;
  const launchAt = fleet.now + MINUTE_MS + phaseMs;
  fleet.after(launchAt - fleet.now, () => fail(workers));
  for (let i = 0; i < GIVE_UP_MINUTES && stepped.messages.length === summaries; i++) await stepped.run(1);
  await stepped.stop();
  const alert = stepped.messages[summaries];
  if (!alert?.subject.includes(cluster.name)) throw new Error(`No alert came for ${kind} at phase ${phaseMs}.`);
  return (alert.at - launchAt) / MINUTE_MS;
}

/** Launch to alert, for a launch one second after each 20-second step of the five-minute cycle. */
export async function latency() {
  const rows = [];
  for (const [name, ...scenario] of SCENARIOS) {
    const minutes = [];
    for (let phaseMs = SECOND_MS; phaseMs < 5 * MINUTE_MS; phaseMs += PHASE_STEP_MS)
      minutes.push(await minutesToAlert(...scenario, phaseMs));
    rows.push([name, `${Math.min(...minutes).toFixed(1)} to ${Math.max(...minutes).toFixed(1)} minutes`]);
  }
  return rows;
}
