import { listInstancesById } from '../aws/instances.js';
import { type Instance, isGone, isReady } from '../model/fleet.js';
import type { ClusterMemory } from '../model/memory.js';
import { attempt, valueOr } from '../model/reading.js';
import type { SideFailure } from '../roll-call/coverage.js';
import { matchNodes } from '../roll-call/matching.js';
import { makeRoll } from '../roll-call/roll.js';
import { readSigns } from '../roll-call/signs.js';
import { firstLook, needsInquiry, secondLook } from '../roll-call/standing.js';
import type { Attendance } from '../roll-call/troubles.js';
import type { SweepContext } from './context.js';
import { inquire, MAX_USER_DATA_READS, userDataOf } from './inquire.js';
import type { ClusterView } from './read-cluster.js';
import { type Listed, untaggedIn } from './survey.js';

export interface RollResult {
  attendance: Attendance;
  intents: ClusterMemory['intents'];
  failures: SideFailure[];
}

/** Settles where each of a cluster's instances stands. Nothing is reported that was not read again after the Nodes. */
export async function takeRoll(
  listed: Listed,
  view: ClusterView,
  memory: ClusterMemory,
  context: SweepContext,
): Promise<RollResult> {
  const nodes = valueOr(view.nodes);
  const untagged = untaggedIn(view.cluster, context.survey);
  const { admitted, intents } = await admitUntagged(untagged, view, memory, context);
  const rollOf = (members: readonly Instance[]) =>
    makeRoll({
      now: view.askedAt,
      cluster: view.cluster,
      members,
      nodes,
      managedGroups: valueOr(view.managedGroups) ?? [],
      memory: { ...memory, intents },
      grace: context.settings.grace,
    });

  const listedRoll = rollOf([...listed.tagged, ...admitted]);
  const listedSigns = readSigns(listedRoll);
  const inQuestion = listedRoll.members.filter((instance) =>
    needsInquiry(firstLook(instance, listedRoll, listedSigns)),
  );
  const unlisted = [
    ...(nodes ?? []).flatMap((node) => (node.instanceId && !node.virtual && !isReady(node) ? node.instanceId : [])),
    ...Object.values(memory.open).flatMap(({ instanceIds }) => instanceIds),
  ].filter((id) => !listedRoll.byId.has(id));
  const askedIds = [...new Set([...inQuestion.map(({ id }) => id), ...unlisted])];
  const confirmation = await attempt('ec2:DescribeInstances', () => listInstancesById(context.aws, askedIds));
  const confirmed = new Map(valueOr(confirmation)?.map((instance) => [instance.id, instance]));

  // A terminated instance can lose its tags between the two reads; it stays in its group.
  const fresh = listedRoll.members.map((instance) => {
    const again = confirmed.get(instance.id);
    return again && isGone(again) ? { ...again, tags: { ...instance.tags, ...again.tags } } : (again ?? instance);
  });
  const roll =
    confirmed.size > 0
      ? rollOf([...fresh, ...[...confirmed.values()].filter(({ id }) => !listedRoll.byId.has(id))])
      : listedRoll;
  const signs = roll === listedRoll ? listedSigns : readSigns(roll);
  const standings = new Map(roll.members.map((instance) => [instance.id, firstLook(instance, roll, signs)]));

  const stillInQuestion = roll.members.filter(
    ({ id }) => confirmed.has(id) && needsInquiry(standings.get(id) ?? { is: 'gone' }),
  );
  const inquiries = await inquire(stillInQuestion, roll, signs, context);
  for (const instance of roll.members) {
    const standing = standings.get(instance.id);
    if (!standing || !needsInquiry(standing)) continue;
    // Karpenter's tag appeared between the reads: it registered after the Nodes were listed.
    const before = listedRoll.byId.get(instance.id);
    const justJoined = before !== undefined && signs.joined(instance) && !listedSigns.joined(before);
    standings.set(
      instance.id,
      justJoined ? { is: 'unverified' } : secondLook(standing, inquiries.byId.get(instance.id) ?? {}, roll),
    );
  }

  const failures = [...inquiries.failures];
  if (!confirmation.ok)
    failures.push({ missing: confirmation, hides: 'Failing instances, which could not be confirmed.' });
  const forgotten = new Set(confirmation.ok ? unlisted.filter((id) => !confirmed.has(id)) : []);
  const listedIds = new Set([...roll.members, ...untagged].map(({ id }) => id));
  return {
    attendance: { roll, signs, standings, forgotten },
    intents: Object.fromEntries(
      Object.entries({ ...intents, ...inquiries.intents }).filter(([id]) => listedIds.has(id)),
    ),
    failures,
  };
}

/** An untagged machine in the cluster's security groups counts if it has a Node, or its user data names the cluster. */
async function admitUntagged(
  untagged: readonly Instance[],
  view: ClusterView,
  memory: ClusterMemory,
  context: SweepContext,
) {
  const intents = { ...memory.intents };
  const hasNode = matchNodes(untagged, valueOr(view.nodes) ?? []);
  const unknown = untagged.filter(({ id, state }) => state === 'running' && !hasNode.has(id) && !(id in intents));
  for (const instance of unknown.sort((a, b) => b.launchedAt - a.launchedAt).slice(0, MAX_USER_DATA_READS)) {
    const userData = valueOr(await userDataOf(instance, context));
    if (userData) intents[instance.id] = userData.clusterName === view.cluster.name;
  }
  const joined = new Set(memory.joined);
  const admitted = untagged.filter(({ id }) => hasNode.has(id) || intents[id] || joined.has(id));
  return { admitted, intents };
}
