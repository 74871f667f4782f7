import type { CoverageRow, FindingRow } from '../../../../shared/api/answers.js';
import { collect } from '../../../../shared/api/client.js';
import { readCoverage } from '../../../../shared/api/gaps.js';
import { MAX_FINDINGS_PER_PAGE } from '../../../../shared/api/limits.js';
import { readCovers } from '../../../../shared/api/read-covers.js';
import { mayHold } from '../../../../shared/model/coverage.js';
import { worstFirst } from '../../../../shared/model/finding-order.js';
import { type RiskRow, worstRiskFirst } from '../../../../shared/model/risk-row.js';
import type { Silence } from '../../../../shared/model/silence.js';
import { DAY_MS, iso } from '../../../../shared/model/time.js';
import type { FleetInventory } from '../../../../shared/rollouts/answers.js';
import { api, readSource } from './api.js';
import { useLoad } from './load.js';
import { launchFilterOf, readJoins } from './rollout-reader.js';
import { clusterHref } from './route.js';

export type ClusterPlace = Record<'account' | 'region' | 'cluster', string>;

export const RESOLVED_DAYS = 7;
const MAX_FINDINGS = 1000;

async function readFindings(place: ClusterPlace, filters: { status: string; since?: string }) {
  const query = { ...place, ...filters, limit: MAX_FINDINGS_PER_PAGE };
  const read = await collect(api.items<FindingRow>('/findings', query), MAX_FINDINGS + 1);
  // The filter takes a star in the name for any text.
  const findings = read.filter(({ cluster }) => cluster === place.cluster);
  return { findings: findings.sort(worstFirst), isCut: read.length > MAX_FINDINGS };
}

/** Each part is read on its own, so that one that fails hides no other. */
export function useCluster(place: ClusterPlace) {
  const key = clusterHref(place);
  const { account } = place;
  return {
    place,
    coverage: useLoad<CoverageRow[]>(key, async () =>
      (await readCoverage(api, { account })).filter((row) => mayHold(row, place)),
    ),
    open: useLoad(key, () => readFindings(place, { status: 'open' })),
    resolved: useLoad(key, async () =>
      readFindings(place, { status: 'resolved', since: iso((await readSource()).now - RESOLVED_DAYS * DAY_MS) }),
    ),
    risks: useLoad(key, async () =>
      (await collect(api.items<RiskRow>('/risks', { ...place, verdict: 'all' }))).sort(worstRiskFirst),
    ),
    inventory: useLoad(key, () => api.get<FleetInventory>('/inventory', { ...launchFilterOf(place), by: 'group,ami' })),
    joins: useLoad(key, () => readJoins({ ...launchFilterOf(place), by: 'group' })),
    silences: useLoad(key, () => collect(api.items<Silence>('/silences'))),
    covers: useLoad(key, () => readCovers(api)),
  };
}

export type ClusterReads = ReturnType<typeof useCluster>;

/** Every group that any of the reads names. */
export function groupNamesOf({ open, risks, inventory, joins }: ClusterReads): string[] {
  const rows = [open.data?.findings, risks.data, inventory.data?.rows, joins.data?.rows].flatMap<{ group?: string }>(
    (each) => each ?? [],
  );
  return [...new Set(rows.flatMap(({ group }) => group ?? []))].sort(
    new Intl.Collator('en', { numeric: true }).compare,
  );
}
