import { isGap, isPartlyRead } from '../model/coverage.js';
import { type Finding, isFirm } from '../model/finding.js';
import { worstFirst } from '../model/finding-order.js';
import { clusterKey } from '../model/fleet.js';
import type { ListedFinding } from '../model/listed-finding.js';
import { HOUR_MS, iso, MINUTE_MS } from '../model/time.js';
import { getFinding, readUpTo } from '../store/finding-queries.js';
import { listScopes } from '../store/scopes.js';
import type { Table } from '../store/table.js';
import { groupBy } from '../text/group-by.js';
import type { Counts, Summary } from './answers.js';
import { coverageRowsOf } from './coverage.js';
import { byLevel } from './gaps.js';
import { MAX_HISTORIES_READ, MAX_SUMMARY_GAPS, MAX_SUMMARY_ITEMS } from './limits.js';
import { readSilencer } from './silences.js';
import { currentSpan, earlierSpans, overlaps, type Span } from './spans.js';

const NAMED_CLUSTERS = 3;
const MAX_STEPS = 48;
const STEP_CHOICES_MINUTES = [2, 5, 10, 15, 30, 60, 120, 240, 360, 720, 1440];
const LONGEST_STEP_MINUTES = 2880;

export const readUpToBound = (table: Table, status: Finding['status']) =>
  readUpTo(table, { status }, MAX_SUMMARY_ITEMS);

function countsOf(findings: readonly ListedFinding[]): Counts {
  const counts = { critical: 0, warning: 0, info: 0 };
  for (const { severity } of findings) counts[severity]++;
  return counts;
}

const byCluster = (findings: ListedFinding[]) => groupBy(findings, clusterKey);
const ruleOf = (finding: ListedFinding) => finding.causes.find(isFirm)?.rule;

/** Steps start on round times, so that a chart does not shift with each refresh. The last one holds `now`. */
function stepsOf(hours: number, now: number): Span[] {
  const minutes = STEP_CHOICES_MINUTES.find((step) => step * MAX_STEPS >= hours * 60) ?? LONGEST_STEP_MINUTES;
  const stepMs = minutes * MINUTE_MS;
  const length = Math.ceil((hours * HOUR_MS) / stepMs);
  const first = Math.floor(now / stepMs) - length + 1;
  return Array.from({ length }, (_, i) => ({ from: (first + i) * stepMs, to: (first + i + 1) * stepMs }));
}

async function trendOf(table: Table, findings: ListedFinding[], steps: Span[]) {
  const start = steps[0]?.from ?? 0;
  const recent = findings.filter((finding) => currentSpan(finding).to >= start);
  const reopened = recent.filter((finding) => finding.episode > 1 && currentSpan(finding).from >= start);
  const wholes = await Promise.all(reopened.slice(0, MAX_HISTORIES_READ).map(({ id }) => getFinding(table, id)));
  const earlier = new Map(wholes.flatMap((whole) => (whole ? [[whole.id, earlierSpans(whole)] as const] : [])));
  const timed = recent.map((finding) => ({
    finding,
    spans: [currentSpan(finding), ...(earlier.get(finding.id) ?? [])],
  }));
  const openIn = ({ from, to }: Span) =>
    timed.filter(({ spans }) => spans.some((span) => overlaps(span, { from, to: to - 1 }))).map((t) => t.finding);
  return {
    truncated: reopened.length > MAX_HISTORIES_READ,
    steps: steps.map((step) => ({ from: iso(step.from), to: iso(step.to), ...countsOf(openIn(step)) })),
  };
}

export async function summarise(table: Table, hours: number): Promise<Summary> {
  const now = table.clock.now();
  const [scopes, silenced, open] = await Promise.all([
    listScopes(table),
    readSilencer(table),
    readUpToBound(table, 'open'),
  ]);
  const resolved = await readUpToBound(table, 'resolved');
  const everything = new Map([...open.findings, ...resolved.findings].map((finding) => [finding.id, finding]));
  const trend = await trendOf(table, [...everything.values()], stepsOf(hours, now));

  const coverage = { full: 0, 'aws-only': 0, blind: 0, stale: 0, 'not-swept': 0 };
  const rows = scopes.flatMap((record) => coverageRowsOf(record, now));
  for (const row of rows) coverage[row.status]++;
  const gaps = rows.filter(isGap).sort(byLevel);
  const firstAddedAt = scopes.reduce((first, { addedAt }) => Math.min(first, addedAt), Infinity);

  const ranked = open.findings.map(silenced).sort(worstFirst);

  return {
    at: iso(now),
    truncated: open.truncated,
    open: {
      total: open.findings.length,
      ...countsOf(open.findings),
      silenced: ranked.filter(({ silencedBy }) => silencedBy).length,
      instances: open.findings.reduce((sum, finding) => sum + finding.instanceCount, 0),
    },
    clusters: byCluster(ranked).map((findings) => {
      const { account, region, cluster } = findings[0];
      return { account, region, cluster, ...countsOf(findings) };
    }),
    causes: groupBy(ranked, (finding) => ruleOf(finding) ?? '').map((findings) => {
      const clusters = byCluster(findings);
      const worstClusters = clusters
        .slice(0, NAMED_CLUSTERS)
        .map(([{ account, region, cluster }]) => ({ account, region, cluster }));
      return { rule: ruleOf(findings[0]) ?? null, findings: findings.length, clusters: clusters.length, worstClusters };
    }),
    coverage,
    gaps: { total: gaps.length, partlyRead: gaps.filter(isPartlyRead).length, worst: gaps.slice(0, MAX_SUMMARY_GAPS) },
    scopes: scopes.length,
    trend: {
      truncated: open.truncated || resolved.truncated || trend.truncated,
      auditedSince: scopes.length > 0 ? iso(firstAddedAt) : undefined,
      steps: trend.steps,
    },
  };
}
