import type { AuditSettings } from '../config/audit-settings.js';
import type { LaunchRecord } from '../launches/record.js';
import { COVERAGE_STATUSES, type Coverage } from '../model/coverage.js';
import { worstFirst } from '../model/finding-order.js';
import type { Scope } from '../model/fleet.js';
import type { Report } from '../model/report.js';
import { iso } from '../model/time.js';
import { auditScope, coverageOf, type ScopeAudit } from './audit-scope.js';
import { launchesOfOneLook } from './launch-look.js';
import { type ScanTarget, visitScopes } from './visit-scopes.js';

export type { ScanTarget };

export interface ScanOptions {
  settings: AuditSettings;
  clusters?: readonly string[];
  focus?: string;
  /** Also gives the launch records, which takes one more request in each scope, for the AMIs' names. */
  withLaunches?: boolean;
  /** By instance id, what an earlier scan gave. One look cannot tell what became of an instance that has ended. */
  earlierLaunches?: ReadonlyMap<string, LaunchRecord>;
  /** Called as each scope is started on, and again when it is done. */
  onProgress?(done: number, total: number, scope: Scope): void;
}

export interface Scan {
  report: Report;
  audits: ScopeAudit[];
  /** Empty unless they were asked for. */
  launches: LaunchRecord[];
}

/** The same audit as a deployment's sweep, once, with no table and so no memory. */
export async function scan(
  targets: readonly ScanTarget[],
  now: number,
  { onProgress, withLaunches, earlierLaunches, ...options }: ScanOptions,
): Promise<Scan> {
  const launches: LaunchRecord[][] = [];
  const { results: audits, calls } = await visitScopes(targets, onProgress, async (visit) => {
    const { member, scope } = visit;
    const audit = await auditScope({ ...visit, ...options });
    if (withLaunches && member.ok)
      launches.push(await launchesOfOneLook(audit.clusters, member.value.inRegion(scope.region), earlierLaunches));
    // The roll holds every instance and Node. Only a question about one instance needs it afterwards.
    if (!options.focus)
      for (const cluster of audit.clusters) Object.assign(cluster, { rollCall: undefined, look: undefined });
    return audit;
  });
  const clusters = audits.flatMap((audit) => audit.clusters);
  const report: Report = {
    version: 1,
    at: iso(now),
    findings: clusters.flatMap(({ findings }) => findings).sort(worstFirst),
    coverage: audits.flatMap(coverageOf).sort(leastCoveredFirst),
    excused: [
      ...clusters.flatMap(({ excused }) => excused),
      ...audits.flatMap(({ deleted }) => deleted.flatMap(({ leftovers }) => leftovers)),
    ],
    calls,
  };
  return { report, audits, launches: launches.flat() };
}

const placeOf = ({ account, region, cluster = '' }: Pick<Coverage, 'account' | 'region' | 'cluster'>) =>
  `${account} ${region} ${cluster}`;

export const leastCoveredFirst = (a: Coverage, b: Coverage): number =>
  COVERAGE_STATUSES.indexOf(b.status) - COVERAGE_STATUSES.indexOf(a.status) || placeOf(a).localeCompare(placeOf(b));
