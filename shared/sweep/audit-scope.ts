import pLimit from 'p-limit';
import { MAX_LOOKUPS_PER_SWEEP, openTrail } from '../aws/cloudtrail.js';
import { type AwsSession, openSession } from '../aws/session.js';
import type { AuditSettings } from '../config/audit-settings.js';
import { memoise } from '../evidence/gather.js';
import type { Coverage } from '../model/coverage.js';
import type { Finding } from '../model/finding.js';
import type { Scope } from '../model/fleet.js';
import { type ClusterMemory, newClusterMemory } from '../model/memory.js';
import { attempt, type Missing, valueOr } from '../model/reading.js';
import { blindCoverage } from '../roll-call/coverage.js';
import { findTroubles } from '../roll-call/troubles.js';
import { excerpt } from '../text/redact.js';
import type { SweepContext } from './context.js';
import { diagnoseAll } from './diagnose-all.js';
import { checkLaunches } from './launches.js';
import type { World } from './ports.js';
import { type ClusterView, readCluster } from './read-cluster.js';
import { type Called, type ClusterAudit, settle } from './settle.js';
import { type Listed, surveyScope } from './survey.js';
import { takeRoll } from './take-roll.js';

const CLUSTERS_AT_ONCE = 8;
/** Of the time that the listings leave, clusters are started in this share. The rest is for confirming and diagnosing. */
const READING_SHARE = 0.5;
const GLOBAL_LOOKUPS = 2;
const IAM_REGIONS: Record<string, string> = { aws: 'us-east-1', 'aws-cn': 'cn-north-1', 'aws-us-gov': 'us-gov-west-1' };

/** What earlier sweeps left. A scan has none. */
export interface Past {
  memories: ReadonlyMap<string, ClusterMemory>;
  missed: readonly string[];
  firstSweep: boolean;
  findings(ids: readonly string[]): Promise<ReadonlyMap<string, Finding>>;
}

export interface AuditRequest {
  world: World;
  /** In the scope, as the member role or the caller. */
  aws: AwsSession;
  scope: Scope;
  settings: AuditSettings;
  principalArn?: string;
  past?: Past;
  /** Only these clusters. */
  clusters?: readonly string[];
  /** An instance to diagnose ahead of its peers. */
  focus?: string;
  /** For checking access: the roll is taken, and nothing is diagnosed. */
  rollCallOnly?: boolean;
}

export interface ScopeAudit {
  /** Set when the scope as a whole could not be read. Then there are no clusters, and that says nothing of them. */
  blind?: { row: Coverage; missing: Missing };
  clusters: ClusterAudit[];
  /** Clusters that there was no time for. */
  missed: string[];
}

export const blindAudit = (scope: Scope, missing: Missing, principalArn: string | undefined): ScopeAudit => ({
  blind: { row: blindCoverage(scope, missing, principalArn), missing },
  clusters: [],
  missed: [],
});

/** Takes the roll of one scope and diagnoses its suspects. It stores nothing. */
export async function auditScope(request: AuditRequest): Promise<ScopeAudit> {
  const { world, aws, scope, settings, principalArn, past } = request;
  const memories = past?.memories ?? new Map<string, ClusterMemory>();
  const wanted = (name: string) => request.clusters?.includes(name) ?? true;
  const surveyed = await attempt('ec2:DescribeInstances', () =>
    surveyScope(aws, scope, { memories, first: past?.missed ?? [], wanted }),
  );
  if (!surveyed.ok) return blindAudit(scope, surveyed, principalArn);

  const survey = surveyed.value;
  const lastStartAt = aws.clock.now() + (aws.deadlineAt - aws.clock.now()) * READING_SHARE;
  const limit = pLimit(CLUSTERS_AT_ONCE);
  const memoryOf = (name: string) =>
    memories.get(name) ?? newClusterMemory(survey.eksNames.has(name) ? 'eks' : 'self-run');
  const unread = new Map(survey.undescribed);

  const read = await limit.map(survey.clusters, async (listed) => {
    const { cluster } = listed;
    if (aws.clock.now() < lastStartAt)
      return { listed, view: await readCluster(cluster, memoryOf(cluster.name), aws, world.connect) };
    unread.set(cluster.name, {
      ok: false,
      call: 'sweep',
      kind: 'skipped',
      reason: 'The sweep ran out of time. The next starts here.',
    });
    return [];
  });
  const context: SweepContext = {
    aws,
    settings,
    survey: { ...(await survey.sideLists), eksNames: survey.eksNames },
    once: memoise(),
    trail: openTrail(aws, MAX_LOOKUPS_PER_SWEEP - GLOBAL_LOOKUPS),
  };
  const rolls = await limit.map(rehome(read.flat()), async ({ listed, view }) => {
    const called = await attempt('roll call', () => callRoll(listed, view, memoryOf(view.cluster.name), context));
    if (!called.ok) unread.set(view.cluster.name, called);
    return valueOr(called) ?? [];
  });
  const called = rolls.flat();

  const ids = called.flatMap(({ troubles, attendance }) => [
    ...troubles.map(({ id }) => id),
    ...Object.keys(attendance.roll.memory.open),
  ]);
  const stored = (await past?.findings([...new Set(ids)])) ?? new Map<string, Finding>();
  const iamRegion = IAM_REGIONS[scope.partition] ?? scope.region;
  const global =
    iamRegion === scope.region
      ? undefined
      : openTrail(openSession(world.aws, { ...aws, region: iamRegion }), GLOBAL_LOOKUPS);
  const diagnosed = await diagnoseAll(
    request.rollCallOnly ? [] : called,
    stored,
    { regional: context.trail, global },
    request.focus,
    context,
  );

  const audits = called.map((cluster) => {
    const team = excerpt(cluster.view.cluster.tags[settings.ownerTag] ?? '', 256) || undefined;
    return settle(cluster, { diagnosed, stored, team, principalArn, firstSweep: past?.firstSweep ?? false });
  });
  const blind = [...unread].map(
    ([name, missing]): ClusterAudit => ({
      name,
      coverage: blindCoverage(scope, missing, principalArn, name),
      findings: [],
      excused: [],
      memory: memoryOf(name),
    }),
  );
  return {
    clusters: [...audits, ...blind].sort((a, b) => a.name.localeCompare(b.name)),
    missed: [...unread].filter(([, { kind }]) => kind === 'skipped').map(([name]) => name),
  };
}

async function callRoll(
  listed: Listed,
  view: ClusterView,
  memory: ClusterMemory,
  context: SweepContext,
): Promise<Called> {
  const { attendance, intents, failures } = await takeRoll(listed, view, memory, context);
  const launches = await checkLaunches(attendance.roll, view, context);
  const { untagged: missing } = context.survey;
  return {
    view,
    attendance,
    intents,
    launches,
    troubles: findTroubles(attendance, launches.faults),
    failures: [
      ...failures,
      ...launches.failures,
      ...(!missing.ok && view.cluster.eks ? [{ missing, hides: 'Instances without a cluster tag.' }] : []),
    ],
  };
}

interface Read {
  listed: Listed;
  view: ClusterView;
}

/** An instance belongs where its Node is, whatever its tags say. A stray tag then names no cluster at all. */
function rehome(clusters: readonly Read[]): Read[] {
  const homes = new Map<string | undefined, string>();
  for (const { view } of clusters)
    for (const { instanceId } of valueOr(view.nodes) ?? []) if (instanceId) homes.set(instanceId, view.cluster.name);
  const strays = clusters.flatMap(({ listed, view }) =>
    listed.tagged.filter(
      ({ id }) =>
        (homes.get(id) ?? view.cluster.name) !== view.cluster.name &&
        !valueOr(view.nodes)?.some((node) => node.instanceId === id),
    ),
  );
  const strayIds = new Set(strays.map(({ id }) => id));
  return clusters.flatMap(({ listed, view }) => {
    const tagged = [
      ...listed.tagged.filter(({ id }) => !strayIds.has(id)),
      ...strays.filter(({ id }) => homes.get(id) === view.cluster.name),
    ];
    return tagged.length > 0 || view.cluster.eks ? { listed: { ...listed, tagged }, view } : [];
  });
}
