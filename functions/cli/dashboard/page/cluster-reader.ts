import type { CoverageRow, FindingRow } from '../../../../shared/api/answers.js';
import { type ApiClient, collect } from '../../../../shared/api/client.js';
import { readCoverage } from '../../../../shared/api/gaps.js';
import { MAX_FINDINGS_PER_PAGE } from '../../../../shared/api/limits.js';
import { readCovers } from '../../../../shared/api/read-covers.js';
import { mayHold } from '../../../../shared/model/coverage.js';
import { worstFirst } from '../../../../shared/model/finding-order.js';
import { type RiskRow, worstRiskFirst } from '../../../../shared/model/risk-row.js';
import type { Silence } from '../../../../shared/model/silence.js';
import { DAY_MS, iso } from '../../../../shared/model/time.js';
import type { FleetInventory } from '../../../../shared/rollouts/answers.js';
import { readSource } from './api.js';
import { useLoad } from './load.js';
import { launchFilterOf, readJoins } from './rollout-reader.js';
import { type ClusterPlace, clusterHref } from './route.js';
import { byName } from './words.js';

export const RESOLVED_DAYS = 7;
const MAX_FINDINGS = 1000;

async function readFindings(api: ApiClient, place: ClusterPlace, filters: { status: string; since?: string }) {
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
    coverage: useLoad<CoverageRow[]>(`coverage ${key}`, async (api) =>
      (await readCoverage(api, { account })).filter((row) => mayHold(row, place)),
    ),
    open: useLoad(`open ${key}`, (api) => readFindings(api, place, { status: 'open' })),
    resolved: useLoad(`resolved ${key}`, async (api) =>
      readFindings(api, place, { status: 'resolved', since: iso((await readSource()).now - RESOLVED_DAYS * DAY_MS) }),
    ),
    risks: useLoad(`risks ${key}`, async (api) =>
      (await collect(api.items<RiskRow>('/risks', { ...place, verdict: 'all' }))).sort(worstRiskFirst),
    ),
    inventory: useLoad(`inventory ${key}`, (api) =>
      api.get<FleetInventory>('/inventory', { ...launchFilterOf(place), by: 'group,ami' }),
    ),
    joins: useLoad(`joins ${key}`, (api) => readJoins(api, { ...launchFilterOf(place), by: 'group' })),
    silences: useLoad(`silences ${key}`, (api) => collect(api.items<Silence>('/silences'))),
    covers: useLoad(`covers ${key}`, readCovers),
  };
}

export type ClusterReads = ReturnType<typeof useCluster>;

/** Every group that any of the reads names. */
export function groupNamesOf({ open, risks, inventory, joins }: ClusterReads): string[] {
  const rows = [open.data?.findings, risks.data, inventory.data?.rows, joins.data?.rows].flatMap<{ group?: string }>(
    (each) => each ?? [],
  );
  return [...new Set(rows.flatMap(({ group }) => group ?? []))].sort(byName);
}
