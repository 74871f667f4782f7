import { COVERAGE_STATES, type CoverageRow } from '../../../shared/api/answers.js';
import { byLevel, levelOf, readCoverage } from '../../../shared/api/gaps.js';
import { isPartlyRead } from '../../../shared/model/coverage.js';
import { field, fixField, prose } from '../../../shared/terminal/text.js';
import { groupBy } from '../../../shared/text/group-by.js';
import { allPrintable } from '../../../shared/text/printable.js';
import { listOf } from '../../../shared/text/words.js';
import { type ApiOptions, connectApi } from '../deployment.js';
import { terminalStyle } from '../terminal.js';
import { type FormatOptions, isTable, type PrintedList, printList } from './output.js';

export interface CoverageOptions extends ApiOptions, FormatOptions {
  status?: string;
  account?: string;
  clusterRegion?: string;
  cluster?: string;
}

const COLOURS = {
  full: 'green',
  'partly-read': 'yellow',
  'aws-only': 'yellow',
  blind: 'red',
  stale: 'red',
  'not-swept': 'yellow',
} as const;

/** Where nothing was counted, zero would be wrong. */
const counted = (row: CoverageRow, n: number) => (['full', 'aws-only'].includes(row.status) ? n : undefined);

const LISTING: Omit<PrintedList<CoverageRow>, 'empty'> = {
  table: [
    { title: 'ACCOUNT', text: (row) => row.accountName ?? row.account },
    { title: 'REGION', text: (row) => row.region },
    { title: 'CLUSTER', text: (row) => row.cluster ?? '(all)' },
    { title: 'COVERAGE', text: levelOf, colour: (row) => COLOURS[levelOf(row)] },
    { title: 'REASON', text: (row) => row.reason },
    { title: 'INSTANCES', text: (row) => counted(row, row.instances) },
    { title: 'MATCHED', text: (row) => counted(row, row.matched) },
    { title: 'UNVERIFIED', text: (row) => counted(row, row.unverified) },
    { title: 'SWEPT', text: (row) => row.sweptAt ?? 'never' },
  ],
  csv: {
    account: (row) => row.account,
    accountName: (row) => row.accountName,
    region: (row) => row.region,
    cluster: (row) => row.cluster,
    team: (row) => row.team,
    status: (row) => row.status,
    reason: (row) => row.reason,
    instances: (row) => counted(row, row.instances),
    matched: (row) => counted(row, row.matched),
    unverified: (row) => counted(row, row.unverified),
    sweptAt: (row) => row.sweptAt,
    detail: (row) => row.detail,
    undetectable: (row) => row.undetectable,
  },
};

/** Rows with the same advice share it: one missing role can blind seventeen regions. */
function printAdvice(rows: CoverageRow[]): void {
  const style = terminalStyle();
  const adviceOf = ({ detail, undetectable, fix }: CoverageRow) =>
    [
      ...field('Why', prose(detail, style), style),
      ...field('Not detected', prose(undetectable, style), style),
      ...fixField(fix, style),
    ].join('\n');
  for (const same of groupBy(allPrintable(rows).filter(adviceOf), adviceOf)) {
    const places = same.map((row) =>
      [row.accountName ?? row.account, row.region, row.cluster].filter(Boolean).join('/'),
    );
    console.log(`\n${style.colors.bold(listOf(places))}\n${adviceOf(same[0])}`);
  }
}

export async function coverage(options: CoverageOptions): Promise<void> {
  const { status, account, clusterRegion: region, cluster } = options;
  const api = await connectApi(options);
  // The API calls such a row `full`.
  const isPartly = status === 'partly-read';
  const read = await readCoverage(api, { status: isPartly ? 'full' : status, account, region, cluster });
  const rows = isPartly ? read.filter(isPartlyRead) : read;
  rows.sort((a, b) => COVERAGE_STATES.indexOf(a.status) - COVERAGE_STATES.indexOf(b.status) || byLevel(b, a));
  const isFiltered = status || account || region || cluster;
  const empty = isFiltered ? 'No coverage rows match.' : 'No cluster has been found, or nothing is audited yet.';
  printList(rows, { ...LISTING, empty }, options);
  if (isTable(options)) printAdvice(rows);
}
