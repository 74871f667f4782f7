import { collect } from '../../../shared/api/client.js';
import { InputError } from '../../../shared/model/errors.js';
import { type RiskRow, worstRiskFirst } from '../../../shared/model/risk-row.js';
import { shortDuration } from '../../../shared/model/time.js';
import { renderRisk, riskCauseOf, riskTotals } from '../../../shared/terminal/risk.js';
import { VERDICT_COLOURS } from '../../../shared/terminal/text.js';
import { namesOf } from '../../../shared/text/ami.js';
import { notCheckedTexts } from '../../../shared/text/not-checked.js';
import { printable, printableJson } from '../../../shared/text/printable.js';
import { type ApiOptions, connectApi } from '../deployment.js';
import { terminalStyle } from '../terminal.js';
import { type FormatOptions, isTable, type PrintedList, printList } from './output.js';

type Filter = 'verdict' | 'account' | 'clusterRegion' | 'cluster' | 'group' | 'team' | 'rule' | 'ami';

export interface RisksOptions extends ApiOptions, FormatOptions, Partial<Record<Filter, string>> {
  limit?: number;
}

const ageOf = (time: string | undefined, now: number) => time && shortDuration(now - Date.parse(time));

const notesOf = (row: RiskRow): string | undefined =>
  [
    row.stale && 'stale',
    row.notRechecked && 'unconfirmed',
    row.silencedBy && 'silenced',
    row.mayGrow === false && 'cannot-grow',
    row.finding,
  ]
    .filter(Boolean)
    .join(',') || undefined;

const listing = (now: number): Omit<PrintedList<RiskRow>, 'empty'> => ({
  table: [
    { title: 'ID', text: (row) => row.id },
    { title: 'VERDICT', text: (row) => row.verdict, colour: (row) => VERDICT_COLOURS[row.verdict] },
    { title: 'FOR', text: (row) => ageOf(row.since, now) },
    { title: 'JUDGED', text: (row) => (row.judgedAt ? `${ageOf(row.judgedAt, now)} ago` : 'never') },
    { title: 'ACCOUNT', text: (row) => row.accountName ?? row.account },
    { title: 'REGION', text: (row) => row.region },
    { title: 'CLUSTER', text: (row) => row.cluster ?? '(all)' },
    { title: 'GROUP', text: (row) => row.group ?? (row.verdict === 'unknown' ? '(unlisted)' : '(all)') },
    { title: 'NOTES', text: notesOf },
    { title: 'CAUSE', text: riskCauseOf },
  ],
  csv: {
    id: (row) => row.id,
    verdict: (row) => row.verdict,
    account: (row) => row.account,
    accountName: (row) => row.accountName,
    region: (row) => row.region,
    cluster: (row) => row.cluster,
    group: (row) => row.group,
    groupType: (row) => row.groupType,
    team: (row) => row.team,
    mayGrow: (row) => row.mayGrow?.toString(),
    rule: (row) => row.causes[0]?.rule,
    confidence: (row) => row.causes[0]?.confidence,
    cause: (row) => row.causes[0]?.summary,
    failingSubnets: (row) => row.failingSubnets?.join(' '),
    amis: (row) => row.amis?.join(' '),
    amiNames: (row) => Object.values(namesOf(row.amis ?? [], row.amiNames)).join('; '),
    since: (row) => row.since,
    judgedAt: (row) => row.judgedAt,
    stale: (row) => String(row.stale),
    notChecked: (row) => notCheckedTexts(row.unchecked).join('; '),
    notRechecked: (row) => notCheckedTexts(row.notRechecked ?? []).join('; '),
    finding: (row) => row.finding,
    silencedBy: (row) => row.silencedBy?.id,
    silencedUntil: (row) => row.silencedBy?.expiresAt,
  },
});

export async function risks(id: string | undefined, options: RisksOptions): Promise<void> {
  const { verdict, account, clusterRegion: region, cluster, group, team, rule, ami, limit = Infinity } = options;
  const filters = { id, account, region, cluster, group, team, rule, ami };
  const api = await connectApi(options);
  // The table ends with totals, which count the clear groups too.
  const hasTotals = isTable(options) && !verdict && !id;
  const all = await collect(
    api.items<RiskRow>('/risks', { ...filters, verdict: hasTotals ? 'all' : verdict }),
    id ? 1 : Infinity,
  );
  const now = Date.now();
  const [first] = all;
  if (id && !first) throw new InputError(`There is no risk ${id}. Its group may have been deleted.`);
  if (id && first && options.format !== 'csv')
    return console.log(isTable(options) ? renderRisk(first, { ...terminalStyle(), now }) : printableJson(first));

  const rows = all.filter((row) => !hasTotals || row.verdict !== 'clear' || row.stale).sort(worstRiskFirst);
  const isFiltered = verdict || Object.values(filters).some(Boolean);
  const nothing = isFiltered ? 'No group matches.' : 'No group has been found. See: rollcall coverage';
  printList(rows.slice(0, limit), { ...listing(now), empty: all.length > 0 ? 'No risks.' : nothing }, options);
  if (rows.length > limit) console.error(`Only the worst ${limit} are shown. For more, raise or remove --limit.`);
  if (hasTotals && all.length > 0) console.error(`\n${riskTotals(all, now).map(printable).join('\n')}`);
}
