import type { Coverage } from '../model/coverage.js';
import type { Finding } from '../model/finding.js';
import { isGone } from '../model/fleet.js';
import type { ClusterMemory } from '../model/memory.js';
import type { Excused } from '../model/report.js';
import { baselinesOf } from '../roll-call/changes.js';
import { clusterCoverage, type SideFailure } from '../roll-call/coverage.js';
import { isSpotReclaimed } from '../roll-call/excuses.js';
import { hold, resolve, sight } from '../roll-call/lifecycle.js';
import { type LaunchView, outcomeOf } from '../roll-call/resolution.js';
import { nextDiagnosisAt } from '../roll-call/sampling.js';
import { type Attendance, isCertain, type Trouble } from '../roll-call/troubles.js';
import type { Diagnosed } from './diagnose.js';
import type { ClusterView } from './read-cluster.js';

/** Later attempts wait for the ordinary sweeps. */
const ATTEMPTS_WORTH_A_SWEEP = 3;

/** One cluster after its roll call. */
export interface Called {
  view: ClusterView;
  attendance: Attendance;
  intents: ClusterMemory['intents'];
  launches: LaunchView;
  troubles: Trouble[];
  failures: SideFailure[];
}

export interface ClusterAudit {
  name: string;
  coverage: Coverage;
  /** Open ones, and those that this sweep resolved. One that is unchanged is the stored object itself. */
  findings: Finding[];
  excused: Excused[];
  memory: ClusterMemory;
  /** When a waiting instance's grace runs out, or late evidence is due. */
  wakeAt?: number;
  /** Absent when the cluster could not be read. */
  attendance?: Attendance;
}

export interface Settling {
  diagnosed: ReadonlyMap<string, Diagnosed>;
  /** The stored findings, by id. */
  stored: ReadonlyMap<string, Finding>;
  team?: string;
  principalArn?: string;
  firstSweep: boolean;
}

/** Turns a cluster's troubles and diagnoses into findings, a coverage row and the memory for the next sweep. */
export function settle(called: Called, { diagnosed, stored, team, principalArn, firstSweep }: Settling): ClusterAudit {
  const { attendance, view } = called;
  const { roll, standings } = attendance;
  const { cluster, now } = roll;
  const findings = new Map<string, Finding>();
  const open: ClusterMemory['open'] = {};
  const diagnoses: ClusterMemory['diagnoses'] = {};

  for (const found of called.troubles) {
    const { trouble = found, diagnosis, memory = roll.memory.diagnoses[found.id] } = diagnosed.get(found.id) ?? {};
    if (memory) diagnoses[trouble.id] = memory;
    if (!isCertain(trouble)) continue;
    const sighted = sight({ trouble, attendance, diagnosis, team, firstSweep }, stored.get(trouble.id));
    findings.set(trouble.id, sighted.finding);
    open[trouble.id] = sighted.open;
  }

  for (const [id, remembered] of Object.entries(roll.memory.open)) {
    const finding = stored.get(id);
    if (findings.has(id) || finding?.status !== 'open') continue;
    const outcome = outcomeOf(remembered, finding, attendance, called.launches);
    const held = hold(finding, attendance);
    findings.set(id, outcome === 'unseen' || outcome === 'lingering' ? held : resolve(held, outcome, now));
    const mayLiveOn =
      outcome === 'unseen' &&
      remembered.instanceIds.some((instanceId) => roll.byId.get(instanceId)?.state === 'running');
    // Kept for a resolved finding too, in case that its write never happens. The next sweep drops it.
    open[id] = mayLiveOn ? { ...remembered, lastSeenAt: now } : remembered;
    const last = roll.memory.diagnoses[id];
    if (last) diagnoses[id] ??= last;
  }

  // The audit log is searched only a day back, so what it has shown is remembered.
  const onceJoined = new Set([
    ...called.troubles.flatMap(({ id }) => diagnosed.get(id)?.joinedIds ?? []),
    ...called.troubles.flatMap(({ kind, instances }) => (kind === 'left-cluster' ? instances.map(({ id }) => id) : [])),
  ]);
  const place = { account: cluster.scope.account, region: cluster.scope.region, cluster: cluster.name };
  const waits = [
    ...[...standings.values()].flatMap((standing) => (standing.is === 'excused' ? (standing.until ?? []) : [])),
    ...called.troubles.flatMap(({ id, kind }) => {
      const last = diagnoses[id];
      return kind === 'never-registered' && last && !last.settled && last.attempts <= ATTEMPTS_WORTH_A_SWEEP
        ? nextDiagnosisAt(last)
        : [];
    }),
  ];
  return {
    name: cluster.name,
    attendance,
    coverage: clusterCoverage({
      attendance,
      nodesMissing: view.nodes.ok ? undefined : view.nodes,
      sideFailures: called.failures,
      team,
      principalArn,
    }),
    findings: [...findings.values()],
    excused: roll.members.flatMap((instance) => {
      const standing = standings.get(instance.id);
      if (standing?.is === 'excused') return { ...place, instance: instance.id, reason: standing.reason };
      return isGone(instance) && isSpotReclaimed(instance)
        ? { ...place, instance: instance.id, reason: 'spot-reclaimed' }
        : [];
    }),
    memory: {
      ...roll.memory,
      ...view.learned,
      flavour: cluster.flavour,
      joined: roll.members
        .map(({ id }) => id)
        .filter((id) => roll.nodeOf.has(id) || roll.joinedBefore.has(id) || onceJoined.has(id))
        .sort(),
      intents: called.intents,
      baselines: baselinesOf(attendance),
      open,
      diagnoses,
    },
    wakeAt: waits.length > 0 ? waits.reduce((a, b) => Math.min(a, b)) : undefined,
  };
}
