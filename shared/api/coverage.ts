import { mayHold } from '../model/coverage.js';
import { clusterKey } from '../model/fleet.js';
import type { ScopeRecord } from '../model/schedule.js';
import { iso, MINUTE_MS } from '../model/time.js';
import type { Table } from '../store/table.js';
import { fixOf } from '../text/fix.js';
import type { CoverageRow } from './answers.js';
import { STALE_AFTER_MINUTES } from './limits.js';
import { type ListPage, pageOfSources, positionOf } from './paging.js';
import type { CoverageQuery } from './requests.js';
import { scopeRows } from './scope-rows.js';

const CHECK_DEPLOYMENT = { run: 'rollcall doctor' };

/** A scope that was swept recently and has no clusters has no rows. */
export function coverageRowsOf(record: ScopeRecord, now: number): CoverageRow[] {
  const { scope, addedAt, sweptAt, nextDueAt, coverage = [] } = record;
  const { account, accountName, region } = scope;
  const wholeScope = { account, accountName, region, instances: 0, matched: 0, unverified: 0 };
  if (sweptAt === undefined) {
    return [
      {
        ...wholeScope,
        status: 'not-swept',
        detail: `Added at ${iso(addedAt)}; no sweep has finished yet.`,
        undetectable: 'Everything, including which clusters exist.',
        fix: fixOf('A first sweep takes a few minutes. If it takes longer, check the deployment:', CHECK_DEPLOYMENT),
      },
    ];
  }
  const dueAt = nextDueAt ?? sweptAt;
  if (now <= dueAt + STALE_AFTER_MINUTES * MINUTE_MS) return coverage.map((row) => ({ ...row, sweptAt: iso(sweptAt) }));
  const stale = {
    status: 'stale',
    sweptAt: iso(sweptAt),
    detail: `The sweep that was due at ${iso(dueAt)} has not finished.`,
    undetectable: `Everything since ${iso(sweptAt)}.`,
    fix: fixOf("Look at the stack's alarms and the audit function's log, and check the deployment:", CHECK_DEPLOYMENT),
  } as const;
  if (coverage.length === 0) return [{ ...wholeScope, ...stale }];
  return coverage.map((row) => ({ ...row, ...stale, lastStatus: row.status, reason: undefined }));
}

export async function listCoverage(table: Table, query: CoverageQuery): Promise<ListPage<CoverageRow>> {
  const { limit, cursor, ...filters } = query;
  const binding = { list: 'coverage', ...filters };
  const position = positionOf(cursor, binding) ?? '';
  const rows = scopeRows(table, { account: filters.account, position }, (record) =>
    coverageRowsOf(record, table.clock.now()),
  );
  const isWanted = (row: CoverageRow) => (!filters.status || filters.status === row.status) && mayHold(row, filters);
  return pageOfSources<CoverageRow>([rows], { keyOf: clusterKey, isWanted }, { limit, position }, binding);
}
