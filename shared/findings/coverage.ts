import { clusterAccessOf } from '../model/cluster-access.js';
import type { Coverage, CoverageReason } from '../model/coverage.js';
import type { FailureKind } from '../model/errors.js';
import { type Cluster, type Instance, isGone, type Scope } from '../model/fleet.js';
import { OPT_OUT_TAG } from '../model/names.js';
import { isOutOfTime, type Missing } from '../model/reading.js';
import { accessFix } from '../onboarding/access-fix.js';
import { blindFix } from '../onboarding/blind-fix.js';
import { manifestFix, upgradeFix } from '../onboarding/upgrade-fix.js';
import type { RollCallResult } from '../roll-call/failures.js';
import { listOf } from '../text/words.js';

export const API_REASONS: Partial<Record<FailureKind, CoverageReason>> = {
  unauthorized: 'unauthorized',
  denied: 'forbidden',
  unreachable: 'unreachable',
  'no-credentials': 'no-credentials',
};

const AWS_ONLY_MISSES =
  'Nodes that are not Ready, not usable, degraded, stale or gone from the cluster; an autoscaler that is down; and instances that fail to join and leave no trace in AWS.';

/** Of instances or failures, in one row. */
const MAX_NAMED = 5;

const detailOf = ({ call, reason }: Missing) => `${call}: ${reason}`;

const placeOf = ({ account, accountName, region }: Scope) => ({ account, accountName, region });

/** A read beside the Node list that failed, and what goes unseen for it. */
export interface FailedRead {
  missing: Missing;
  hides: string;
  /** It left suspects unconfirmed. The cluster is then `blind`, and none of its findings resolves. */
  blinds?: boolean;
  fix?: string;
}

/** For overdue or untagged instances of which it could not be told whether they are meant to be nodes. */
export function undecidedReads(
  undecided: readonly [Instance, Missing][],
  { name, scope }: Cluster,
  which: 'tagged' | 'untagged',
): FailedRead[] {
  const ids = listOf(undecided.map(([{ id }]) => id).sort(), MAX_NAMED);
  const hides = `Whether ${ids}, with no Node${which === 'untagged' ? ' and no cluster tag' : ''}, should have joined.`;
  const tagIt = which === 'untagged' ? ` Tag each one that should be a node with kubernetes.io/cluster/${name}.` : '';
  const fix = `In account ${scope.account}, tag each instance that is not meant to be a node with ${OPT_OUT_TAG}=true.${tagIt}`;
  // A failed call's message names its instance, so one of each kind stands for the rest.
  const reasons = new Map(
    undecided.map(([, missing]) => [missing.kind === 'skipped' ? missing.reason : missing.kind, missing]),
  );
  return [...reasons.values()].map((missing) => ({ missing, hides, fix }));
}

/** For reads that bring no fix of their own. A denial comes first, since only that will not pass by itself. */
function failedCallFix(scope: Scope, failed: readonly FailedRead[], principalArn?: string): string | undefined {
  const read = failed.find(({ missing }) => missing.kind === 'denied') ?? failed[0];
  return read && blindCoverage(scope, read.missing, principalArn).fix;
}

export interface ClusterSight {
  rollCall: RollCallResult;
  /** Why there is no Node list. */
  nodesMissing?: Missing;
  failedReads: readonly FailedRead[];
  /** The namespaces of a confined RBAC manifest. */
  confinedTo?: string[];
  /** Running instances that may belong on the roll, and are not on it. */
  omitted: number;
  team?: string;
  /** Whom the cluster must let in. */
  principalArn?: string;
}

export function clusterCoverage({
  rollCall,
  nodesMissing,
  failedReads,
  confinedTo,
  omitted,
  team,
  principalArn,
}: ClusterSight): Coverage {
  const { roll, statuses } = rollCall;
  const { cluster } = roll;
  const live = roll.members.filter((instance) => !isGone(instance) && instance.state !== 'stopped');
  const row = {
    ...placeOf(cluster.scope),
    cluster: cluster.name,
    flavour: cluster.flavour,
    team,
    access: clusterAccessOf(cluster, principalArn),
    ...(confinedTo && { confinedTo }),
    instances: live.length + omitted,
    matched: live.filter(({ id }) => roll.nodeOf.has(id)).length,
    unverified: omitted + live.filter(({ id }) => /^(unverified|doubtful)$/.test(statuses.get(id)?.is ?? '')).length,
  };
  // A cluster that had no time is starved, not private: it must alert although it was never `full`.
  const failed: FailedRead[] = [
    ...(nodesMissing ? [{ missing: nodesMissing, hides: AWS_ONLY_MISSES, blinds: isOutOfTime(nodesMissing) }] : []),
    ...failedReads,
  ].sort((a, b) => Number(b.blinds ?? false) - Number(a.blinds ?? false));
  const blinding = failed.find(({ blinds }) => blinds);
  const details = [...new Set(failed.map(({ missing }) => detailOf(missing)))];
  const more = details.length > MAX_NAMED ? [`And ${details.length - MAX_NAMED} more.`] : [];
  const gaps = failed.length > 0 && {
    detail: [...details.slice(0, MAX_NAMED), ...more].join(' '),
    undetectable: [...new Set(failed.map(({ hides }) => hides))].join(' '),
  };
  if (blinding) {
    const { status, reason, fix } = blindCoverage(cluster.scope, blinding.missing, principalArn, cluster.name);
    return { ...row, status, reason, ...gaps, fix };
  }
  if (!nodesMissing) {
    const forbidden = failedReads.some(
      ({ missing }) => missing.kind === 'denied' && missing.call.startsWith('kubernetes:'),
    );
    const choice = { podNamespaces: confinedTo, confined: confinedTo !== undefined };
    const allowFix = () =>
      confinedTo ? manifestFix(cluster, choice) : accessFix(cluster, principalArn, 'some-forbidden');
    return {
      ...row,
      status: 'full',
      ...gaps,
      fix: forbidden
        ? allowFix()
        : (failed.find(({ fix }) => fix)?.fix ??
          upgradeFix(
            cluster,
            failed.map(({ missing }) => missing),
            choice,
          ) ??
          failedCallFix(cluster.scope, failed, principalArn)),
    };
  }
  const reason = API_REASONS[nodesMissing.kind] ?? 'error';
  return { ...row, status: 'aws-only', reason, ...gaps, fix: accessFix(cluster, principalArn, reason) };
}

/** For a scope, or one cluster of it, whose cluster or instance list could not be read. */
export function blindCoverage(
  scope: Scope,
  missing: Missing,
  principalArn: string | undefined,
  cluster?: string,
): Coverage {
  const refused = missing.kind === 'denied';
  const reason = refused ? (missing.call === 'sts:AssumeRole' ? 'role-not-assumable' : 'denied') : 'error';
  return {
    ...placeOf(scope),
    cluster,
    status: 'blind',
    reason,
    detail: detailOf(missing),
    undetectable: `Everything in this ${cluster ? 'cluster' : 'account and region'}.`,
    fix: blindFix(scope, missing, reason, principalArn),
    instances: 0,
    matched: 0,
    unverified: 0,
  };
}
