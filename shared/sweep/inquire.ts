import { listActivities, readLifecycleStates } from '../aws/autoscaling.js';
import { readUserData } from '../aws/boot-output.js';
import { LOG_CALL, readControlPlaneLog } from '../aws/control-plane-log.js';
import { describeImage, listCniTagged } from '../aws/instances.js';
import type { UserData } from '../model/evidence/boot.js';
import type { Instance, ScalingActivity } from '../model/fleet.js';
import { attempt, found, type Reading, valueOr } from '../model/reading.js';
import { DAY_MS } from '../model/time.js';
import type { SideFailure } from '../roll-call/coverage.js';
import { lifecycleExcuse } from '../roll-call/excuses.js';
import { meansToJoin, plainlyMeansToJoin } from '../roll-call/intent.js';
import { SCALING_GROUP_TAG } from '../roll-call/membership.js';
import type { Roll } from '../roll-call/roll.js';
import { MAX_SAMPLES } from '../roll-call/sampling.js';
import type { Signs } from '../roll-call/signs.js';
import type { Inquiry } from '../roll-call/standing.js';
import type { SweepContext } from './context.js';

/** For one cluster in one sweep. Answers are remembered, so the next sweep goes on with the rest. */
export const MAX_USER_DATA_READS = 25;

export const activitiesOf = (name: string, { aws, once }: SweepContext): Promise<Reading<ScalingActivity[]>> =>
  once(`activities ${name}`, () => attempt('autoscaling:DescribeScalingActivities', () => listActivities(aws, name)));

export function userDataOf(instance: Instance, { aws, settings }: SweepContext): Promise<Reading<UserData>> {
  const call = 'ec2:DescribeInstanceAttribute';
  if (!settings.readUserData)
    return Promise.resolve({ ok: false, call, kind: 'skipped', reason: 'Reading user data is switched off.' });
  return attempt(call, () => readUserData(aws, instance.id));
}

export interface Inquiries {
  byId: Map<string, Inquiry>;
  /** Those that took user data to tell. */
  intents: Record<string, boolean>;
  failures: SideFailure[];
}

/** Asks what could still excuse the instances, which have been confirmed by id, or show that they once joined. */
export async function inquire(
  instances: readonly Instance[],
  roll: Roll,
  signs: Signs,
  context: SweepContext,
): Promise<Inquiries> {
  const { aws, survey } = context;
  const failures: SideFailure[] = [];
  const scaled = instances.filter(({ tags }) => SCALING_GROUP_TAG in tags).map(({ id }) => id);
  const nodeless = instances.filter((instance) => !signs.joined(instance));
  const [states, cniTagged] = await Promise.all([
    attempt('autoscaling:DescribeAutoScalingInstances', () => readLifecycleStates(aws, scaled)),
    attempt('ec2:DescribeNetworkInterfaces', () =>
      listCniTagged(
        aws,
        nodeless.map(({ id }) => id),
      ),
    ),
  ]);

  async function scalingOf({ id, tags }: Instance): Promise<Inquiry['scaling']> {
    const name = tags[SCALING_GROUP_TAG];
    if (name === undefined) return null;
    const group = valueOr(survey.scalingGroups)?.find((candidate) => candidate.name === name);
    const state = valueOr(states)?.get(id) ?? group?.states.get(id);
    if (state === undefined) {
      if (states.ok) return null;
      failures.push({
        missing: states,
        hides: 'Failures in Auto Scaling groups, which cannot be told from warm or leaving instances.',
      });
      return;
    }
    if (lifecycleExcuse(state)) return { state, activities: [] };
    const activities = await activitiesOf(name, context);
    if (activities.ok || !group?.hasWarmPool) return { state, activities: valueOr(activities) ?? [] };
    failures.push({
      missing: activities,
      hides: 'Failures in groups with a warm pool, where the launch time says nothing.',
    });
  }

  const intents: Record<string, boolean> = {};
  const asked = new Map<string, Promise<boolean | undefined>>();
  async function intentOf(instance: Instance): Promise<boolean | undefined> {
    if (plainlyMeansToJoin(instance, roll, signs)) return true;
    if (instance.id in roll.memory.intents) return roll.memory.intents[instance.id];
    // An Auto Scaling group's instances of one AMI boot alike.
    const key = `${instance.tags[SCALING_GROUP_TAG] ?? instance.id} ${instance.imageId}`;
    if (!asked.has(key) && asked.size < MAX_USER_DATA_READS) asked.set(key, readIntent(instance, roll, context));
    const intent = await asked.get(key);
    if (intent !== undefined) intents[instance.id] = intent;
    return intent;
  }

  const byId = new Map<string, Inquiry>();
  let searchesLeft = roll.nodes && roll.hasAuditLog ? MAX_SAMPLES : 0;
  for (const instance of instances.toSorted((a, b) => a.launchedAt - b.launchedAt)) {
    const scaling = await scalingOf(instance);
    const excused = scaling && lifecycleExcuse(scaling.state);
    const intent = excused ? undefined : await intentOf(instance);
    let hadNode = valueOr(cniTagged)?.has(instance.id);
    const aboutToBeNew = intent && !hadNode && !signs.joined(instance) && !roll.overdueBefore.has(instance.id);
    if (aboutToBeNew && searchesLeft-- > 0) hadNode = await isRegisteredInLog(instance, roll, context);
    byId.set(instance.id, { confirmed: instance, scaling, hadNode, meansToJoin: intent });
  }
  return { byId, intents, failures };
}

/** Where the CNI leaves no marks, only the audit log tells a machine that left from one that never came. */
async function isRegisteredInLog({ id, launchedAt }: Instance, { cluster, now }: Roll, { aws }: SweepContext) {
  const range = { from: Math.max(launchedAt, now - DAY_MS), to: now };
  const log = await attempt(LOG_CALL, () =>
    readControlPlaneLog(aws, { cluster: cluster.name, instanceId: id, authenticator: false, ...range }),
  );
  return valueOr(log)?.some(({ outcome }) => outcome === 'registered');
}

async function readIntent(instance: Instance, roll: Roll, context: SweepContext): Promise<boolean | undefined> {
  const userData = valueOr(await userDataOf(instance, context));
  const { imageId } = instance;
  const image =
    userData?.joins === 'yes'
      ? found(null)
      : await attempt('ec2:DescribeImages', () =>
          context.once(`image ${imageId}`, () => describeImage(context.aws, imageId)),
        );
  return meansToJoin(instance, roll, userData, valueOr(image));
}
