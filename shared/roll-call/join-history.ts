// How long each group's newest launches took to join, from which its grace is learned.
import type { Group, Instance } from '../model/fleet.js';
import { traitsOf } from '../model/kinds.js';
import type { ClusterMemory, RememberedJoin } from '../model/memory.js';
import { isReady, type KubeNode, readyCondition, showsNeverReady } from '../model/nodes.js';
import { SCALING_GROUP_TAG } from '../model/tags.js';
import { DAY_MS, MINUTE_MS } from '../model/time.js';
import { DEFAULT_GRACE_MS, type JoinHistory, usualMinutesOf } from './grace.js';
import { groupKey } from './membership.js';

const NEWEST_JOINS = 10;
const REMEMBERED_FOR_MS = 30 * DAY_MS;
/** A Node that is so much younger than its instance waited for a repair, or was deleted and registered again. */
export const FIRST_NODE_WITHIN_MS = 30 * MINUTE_MS;
/** Machines that a fault held back all join this soon after it is fixed. */
const TOGETHER_MS = 2 * MINUTE_MS;

export interface JoinSources {
  now: number;
  memory: ClusterMemory;
  nodeOf: ReadonlyMap<string, KubeNode>;
  joinedBefore: ReadonlySet<string>;
  /** The Auto Scaling groups with a warm pool, where the launch time does not show when the boot began. */
  warmGroups?: ReadonlySet<string>;
}

/** Gives each group's history from its members, the first time that it is asked for. */
export function joinHistories(sources: JoinSources) {
  const { now, memory, nodeOf, joinedBefore, warmGroups } = sources;
  const starting = new Set(memory.startingNodes);
  const open = Object.values(memory.open).filter((one) => traitsOf(one).costsCapacity);
  const reported = new Set(open.flatMap(({ instanceIds }) => instanceIds));
  const explained = new Set(open.flatMap(({ instanceIds, hasCause }) => (hasCause ? instanceIds : [])));

  function joinOf(instance: Instance): RememberedJoin | undefined {
    const { id, launchedAt, tags } = instance;
    const node = nodeOf.get(id);
    if (!node || !isReady(node) || warmGroups?.has(tags[SCALING_GROUP_TAG] ?? '')) return undefined;
    // Only a Node that was seen waiting has a first turn to Ready that cannot be a later one.
    const readyAt = starting.has(id) ? (readyCondition(node)?.since ?? 0) : 0;
    const ms = Math.max(node.createdAt - launchedAt, readyAt - node.createdAt);
    if (node.createdAt < launchedAt || ms > FIRST_NODE_WITHIN_MS) return undefined;
    if (ms <= usualMinutesOf(instance) * MINUTE_MS) return { id, launchedAt };
    // A late join is judged once, when it is first seen and its finding is still known.
    const isOld = memory.joins !== undefined && joinedBefore.has(id) && !starting.has(id);
    return isOld || explained.has(id) ? undefined : { id, launchedAt, lateMs: ms };
  }

  /** The end of an outage looks like this. A batch that was launched together, and raised no alarm, does not. */
  function wereReleasedTogether(first: RememberedJoin, next: RememberedJoin): boolean {
    const isBatch =
      Math.abs(first.launchedAt - next.launchedAt) <= TOGETHER_MS &&
      !reported.has(next.id) &&
      (next.lateMs ?? 0) <= 2 * DEFAULT_GRACE_MS;
    return joinedAt(next) - joinedAt(first) <= TOGETHER_MS && !isBatch;
  }

  function historyOf(key: string, members: readonly Instance[]): JoinHistory {
    const remembered = (memory.joins?.[key] ?? []).filter(({ launchedAt }) => now - launchedAt < REMEMBERED_FOR_MS);
    const known = new Set(remembered.map(({ id }) => id));
    const seen = members.flatMap((one) => (known.has(one.id) ? [] : (joinOf(one) ?? [])));
    const all = [...remembered, ...seen];
    const late: RememberedJoin[] = [];
    for (const join of all.filter(({ lateMs }) => lateMs).sort((a, b) => joinedAt(a) - joinedAt(b))) {
      const last = late.at(-1);
      if (!last || known.has(join.id) || !wereReleasedTogether(last, join)) late.push(join);
    }
    const joins = [...late, ...all.filter(({ lateMs }) => !lateMs)]
      .sort((a, b) => b.launchedAt - a.launchedAt || a.id.localeCompare(b.id))
      .slice(0, NEWEST_JOINS);
    const failing = open
      .filter((one) => traitsOf(one).duringBoot && groupKey(one.group) === key)
      .flatMap(({ instanceIds }) => instanceIds.filter((id) => !nodeOf.has(id) && !joinedBefore.has(id)));
    return { joins, failing: failing.length };
  }

  const histories = new Map<string, JoinHistory>();
  return (key: string, members: readonly Instance[]): JoinHistory => {
    const history = histories.get(key) ?? historyOf(key, members);
    histories.set(key, history);
    return history;
  };
}

const joinedAt = ({ launchedAt, lateMs = 0 }: RememberedJoin) => launchedAt + lateMs;

interface JoinKeeper extends Pick<JoinSources, 'memory' | 'nodeOf'> {
  nodes?: readonly KubeNode[];
  groups: readonly Group[];
  joinHistoryOf(key: string): JoinHistory;
}

/** Only a group with a late join is remembered, so a healthy cluster's memory does not grow. */
export function joinsToRemember(roll: JoinKeeper): Pick<ClusterMemory, 'joins' | 'startingNodes' | 'silentStarters'> {
  const { memory, nodes, groups, nodeOf, joinHistoryOf } = roll;
  if (!nodes)
    return { joins: memory.joins, startingNodes: memory.startingNodes, silentStarters: memory.silentStarters };
  const keys = new Set([
    ...groups.filter(({ type }) => type !== 'none').map(groupKey),
    ...Object.keys(memory.joins ?? {}),
  ]);
  const slow = [...keys]
    .map((key) => [key, joinHistoryOf(key).joins] as const)
    .filter(([, joins]) => joins.some(({ lateMs }) => lateMs !== undefined));
  const starting = [...nodeOf].flatMap(([id, node]) => (showsNeverReady(node) ? id : []));
  const silent = neverSeenReady(memory).filter((id) => {
    const node = nodeOf.get(id);
    return node && !isReady(node) && !showsNeverReady(node);
  });
  const stored = (ids: string[]) => (ids.length > 0 ? ids.sort() : undefined);
  return { joins: Object.fromEntries(slow), startingNodes: stored(starting), silentStarters: stored(silent) };
}

/** The instances whose Nodes the earlier sweeps saw from their start, and never Ready. */
export const neverSeenReady = ({ startingNodes = [], silentStarters = [] }: ClusterMemory): string[] => [
  ...startingNodes,
  ...silentStarters,
];
