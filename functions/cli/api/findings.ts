import type { CoverageRow, FindingRow } from '../../../shared/api/answers.js';
import type { ApiClient } from '../../../shared/api/client.js';
import { type CoverageFilters, readCoverage } from '../../../shared/api/gaps.js';
import { readWorstFindings } from '../../../shared/api/worst-findings.js';
import { isGap } from '../../../shared/model/coverage.js';
import { messageOf } from '../../../shared/model/errors.js';
import { isFirm } from '../../../shared/model/finding.js';
import { fitsNames, type NameFilters } from '../../../shared/model/name-filters.js';
import { shortDuration } from '../../../shared/model/time.js';
import { SEVERITY_COLOURS } from '../../../shared/terminal/text.js';
import { namesOf } from '../../../shared/text/ami.js';
import { nameInPaste } from '../../../shared/text/pasted.js';
import { count } from '../../../shared/text/words.js';
import { type ApiOptions, connectApi } from '../deployment.js';
import { terminalStyle } from '../terminal.js';
import { causeSentence, findingEntry, renderEntry } from './finding-lines.js';
import { type FormatOptions, isTable, type PrintedList, printList } from './output.js';

type Filter =
  'account' | 'clusterRegion' | 'cluster' | 'group' | 'team' | 'kind' | 'severity' | 'rule' | 'instance' | 'ami';

export interface FindingsOptions extends ApiOptions, FormatOptions, Partial<Record<Filter, string>> {
  status?: 'open' | 'resolved' | 'all';
  since?: string;
  until?: string;
  limit?: number;
}

function causeOf({ causes: [best] }: FindingRow): string {
  if (!best) return 'unknown';
  return isFirm(best) ? best.rule : `unknown (possibly ${best.rule})`;
}

const listing = (now: number): Omit<PrintedList<FindingRow>, 'empty'> => ({
  table: [
    { title: 'ID', text: (f) => f.id },
    {
      title: 'SEVERITY',
      text: (f) => f.severity,
      colour: (f) => (f.status === 'open' ? SEVERITY_COLOURS[f.severity] : 'dim'),
    },
    { title: 'STATUS', text: (f) => (f.silencedBy ? 'silenced' : f.status) },
    { title: 'AGE', text: (f) => shortDuration(now - Date.parse(f.openedAt)) },
    { title: 'ACCOUNT', text: (f) => f.accountName ?? f.account },
    { title: 'REGION', text: (f) => f.region },
    { title: 'CLUSTER', text: (f) => f.cluster },
    { title: 'GROUP', text: (f) => f.group },
    { title: 'KIND', text: (f) => f.kind },
    {
      title: 'JOINED',
      text: ({ impact: { joined, expected } }) => (joined < expected ? `${joined}/${expected}` : undefined),
    },
    { title: 'CAUSE', text: causeOf, isWhole: true },
    { title: 'WHAT FAILED, AND WHY', text: (f) => `${f.summary}. ${causeSentence(f)}` },
  ],
  csv: {
    id: (f) => f.id,
    status: (f) => f.status,
    severity: (f) => f.severity,
    kind: (f) => f.kind,
    account: (f) => f.account,
    accountName: (f) => f.accountName,
    region: (f) => f.region,
    cluster: (f) => f.cluster,
    group: (f) => f.group,
    team: (f) => f.team,
    summary: (f) => f.summary,
    rule: (f) => f.causes[0]?.rule,
    confidence: (f) => f.causes[0]?.confidence,
    cause: (f) => f.causes[0]?.summary,
    instanceCount: (f) => f.instanceCount,
    instances: (f) => f.instances.map(({ id }) => id).join(' '),
    amis: (f) => f.amis.join(' '),
    episode: (f) => f.episode,
    openedAt: (f) => f.openedAt,
    resolvedAt: (f) => f.resolvedAt,
    resolution: (f) => f.resolution,
    silencedBy: (f) => f.silencedBy?.id,
    silencedUntil: (f) => f.silencedBy?.expiresAt,
    amiNames: (f) => Object.values(namesOf(f.amis, f.amiNames)).join('; '),
    predictedSince: (f) => f.predicted?.since,
  },
});

/** Few findings mean little where coverage is not full. */
async function coverageCaveat(api: ApiClient, scope: CoverageFilters, names: NameFilters): Promise<string | undefined> {
  // A row that could not be read may hold any cluster, and any cluster may have a group of the team.
  const mayHave = (row: CoverageRow) =>
    fitsNames({ accountName: names.accountName, cluster: row.cluster && names.cluster }, row);
  try {
    const rows = (await readCoverage(api, scope)).filter(mayHave);
    if (rows.length === 0) return 'Rollcall has found no cluster there. See: rollcall coverage';
    const gaps = rows.filter(isGap).length;
    if (gaps === 0) return;
    return `Findings may be missing for ${count(gaps, 'cluster or scope', 'clusters or scopes')} without full coverage. See: rollcall coverage`;
  } catch (error) {
    return `Findings may be missing, since coverage could not be read: ${messageOf(error)}`;
  }
}

/** Digits are an id, also as the console writes it, and anything else is a name. */
const accountFilter = (text?: string) =>
  text !== undefined && /^[\d-]*$/.test(text) ? { account: text.replaceAll('-', '') } : { accountName: text };

export async function findings(options: FindingsOptions): Promise<void> {
  const { clusterRegion: region, cluster, group, team, kind, severity, rule, ami, since, until } = options;
  const instance = options.instance && nameInPaste(options.instance);
  const { status = since || until || instance ? 'all' : 'open', limit = Infinity } = options;
  const { account, accountName } = accountFilter(options.account);
  const names = { accountName, cluster, group, team };
  const query = { account, region, kind, severity, rule, instance, ami, since, until };
  const api = await connectApi(options);
  const found = await readWorstFindings(
    api,
    { ...query, ...names, status: status === 'all' ? undefined : status },
    limit + 1,
  );
  const rows = found.slice(0, limit);
  const isFiltered = Object.values({ ...query, ...names }).some(Boolean);
  const empty = `No ${status === 'all' ? '' : `${status} `}findings${isFiltered ? ' match' : ''}.`;
  const now = Date.now();
  // A row is too long for a screen. A pipe gets one line for each finding, for grep and awk.
  if (rows.length > 0 && !options.format && process.stdout.isTTY) {
    const entries = rows.map((finding) => renderEntry(findingEntry(finding, now), terminalStyle()));
    console.log([...entries, `For the fix: rollcall show ${rows[0]?.id}`].join('\n\n'));
  } else printList(rows, { ...listing(now), empty }, options);
  if (found.length > limit) console.error(`Only the worst ${limit} are shown. For more, raise or remove --limit.`);
  const caveat = isTable(options) && status !== 'resolved' && (await coverageCaveat(api, { account, region }, names));
  if (caveat) console.error(caveat);
}
