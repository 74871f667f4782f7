import { type Coverage, isGap } from '../model/coverage.js';
import { type Finding, firmCause, SEVERITIES } from '../model/finding.js';
import { accountLabel } from '../model/fleet.js';
import type { Excused, Report, ScanCoverage } from '../model/report.js';
import { groupBy } from '../text/group-by.js';
import { allPrintable } from '../text/printable.js';
import { count, listOf } from '../text/words.js';
import { renderBrief } from './finding.js';
import { renderTable } from './table.js';
import { field, fixField, prose, SEVERITY_COLOURS, type Style, wrap } from './text.js';

const MAX_NAMED_PLACES = 12;

export type PrintedReport = Pick<Report, 'at' | 'findings' | 'coverage' | 'excused'>;

/** The totals and, when there are several findings, a table of them. */
export const renderOverview = ({ findings, coverage }: PrintedReport, style: Style): string =>
  [totals(findings, coverage, style), ...(findings.length > 1 ? [findingsTable(findings, style)] : [])].join('\n\n');

/** Worst first: the overview, each finding's cause and fix, then what could not be read. */
export function renderReport(report: PrintedReport, style: Style): string {
  const { findings, coverage, excused } = report;
  const view = { ...style, now: Date.parse(report.at) };
  return [
    renderOverview(report, style),
    ...findings.map((finding) => renderBrief(finding, view)),
    ...renderGaps(coverage, style),
    confinedNote(coverage, style),
    ...groupBy(
      allPrintable(excused.filter(({ reason }) => reason === 'cluster-deleted')),
      ({ account, region, cluster }) => `${account} ${region} ${cluster}`,
    ).map((leftovers) => leftBehind(leftovers, style)),
    excused.length > 0 &&
      style.colors.dim(
        wrap(
          `Excused: ${groupBy(excused, ({ reason }) => reason)
            .map((same) => `${same.length} ${same[0].reason}`)
            .join(', ')}.`,
          style.width,
        ).join('\n'),
      ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** What could not be read, one block for each kind of gap. */
export const renderGaps = (coverage: readonly ScanCoverage[], style: Style): string[] =>
  groupBy(
    allPrintable(coverage.filter(isGap)),
    ({ status, reason, undetectable, context }) => `${status} ${reason} ${undetectable} ${context !== undefined}`,
  ).map((rows) => gap(rows, style));

/** It is a choice, and no gap. But an autoscaler that is down in another namespace can leave no sign. */
function confinedNote(coverage: readonly Coverage[], { colors, width }: Style): string | false {
  const confined = coverage.filter(({ confinedTo }) => confinedTo);
  const namespaces = [...new Set(confined.flatMap(({ confinedTo = [] }) => confinedTo))];
  const note = `The RBAC manifest is confined in ${count(confined.length, 'cluster')}: an autoscaler or agent outside ${listOf(namespaces)} was not looked for.`;
  return confined.length > 0 && colors.dim(wrap(note, width).join('\n'));
}

function leftBehind(leftovers: readonly [Excused, ...Excused[]], { colors, width }: Style): string {
  const [{ account, region, cluster }] = leftovers;
  const ids = listOf(leftovers.map(({ instance }) => instance));
  return colors.dim(
    wrap(`EKS has no cluster ${cluster} in ${account}, ${region}. Instances left from it: ${ids}.`, width).join('\n'),
  );
}

function totals(findings: readonly Finding[], coverage: readonly Coverage[], { colors }: Style): string {
  const clusters = coverage.filter((row) => row.cluster !== undefined);
  const full = clusters.filter((row) => !isGap(row)).length;
  const unread = coverage.length - clusters.length;
  const tally = SEVERITIES.flatMap((severity) => {
    const n = findings.filter((finding) => finding.severity === severity).length;
    return n > 0 ? colors[SEVERITY_COLOURS[severity]](`${n} ${severity}`) : [];
  });
  const allSeen = full === coverage.length;
  const found =
    findings.length > 0
      ? `${colors.bold(count(findings.length, 'finding'))}: ${tally.join(', ')}.`
      : colors.bold(allSeen ? colors.green('No findings.') : colors.yellow('No findings, but coverage is not full.'));
  if (coverage.length === 0) return colors.bold('No clusters here.');
  const matched = clusters.reduce((sum, row) => sum + row.matched, 0);
  const seen = `${full} of ${count(clusters.length, 'cluster')} fully covered, ${count(matched, 'node')} matched.`;
  return `${found} ${allSeen ? seen : colors.yellow(seen)}${unread > 0 ? colors.red(` ${count(unread, 'region')} could not be read.`) : ''}`;
}

const findingsTable = (findings: readonly Finding[], { colors }: Style): string =>
  renderTable(
    findings,
    [
      { title: 'SEVERITY', text: (f) => f.severity, colour: (f) => SEVERITY_COLOURS[f.severity] },
      { title: 'ACCOUNT', text: (f) => f.accountName ?? f.account },
      { title: 'CLUSTER', text: (f) => f.cluster },
      { title: 'GROUP', text: (f) => f.group },
      { title: 'KIND', text: (f) => f.kind },
      { title: 'N', text: (f) => f.instanceCount || undefined },
      { title: 'CAUSE', text: (f) => firmCause(f)?.rule ?? 'unknown' },
    ],
    colors,
  );

/** Clusters with the same coverage gap are printed together. */
function gap(rows: readonly [Coverage, ...Coverage[]], style: Style): string {
  const [first] = rows;
  const { colors } = style;
  const badge =
    first.status === 'blind'
      ? colors.red('BLIND')
      : colors.yellow(first.status === 'full' ? 'PARTLY READ' : 'AWS-ONLY');
  const nameOf = (row: Coverage) => row.cluster ?? `${row.accountName ?? row.account} ${row.region}`;
  const unverified = rows.reduce((sum, row) => sum + row.unverified, 0);
  const instances = rows.reduce((sum, row) => sum + row.instances, 0);
  const only = rows.length === 1;
  const places = rows.map(
    (row) => `${row.cluster && !only ? `${row.cluster} in ` : ''}${accountLabel(row)}, ${row.region}`,
  );
  return [
    `${colors.bold(badge)}  ${colors.bold(listOf(rows.map(nameOf)))}${first.reason ? `: ${first.reason}` : ''}`,
    ...field(
      'Where',
      [
        ...places.slice(0, MAX_NAMED_PLACES),
        ...(rows.length > MAX_NAMED_PLACES ? [`and ${rows.length - MAX_NAMED_PLACES} more (--json has all)`] : []),
      ],
      style,
    ),
    ...field('Why', prose(first.detail, style), style),
    ...field('Not detected', prose(first.undetectable, style), style),
    ...field(
      'Instances',
      instances > 0 ? [`${instances} (${unverified > 0 ? `${unverified} not verified` : 'all verified'})`] : [],
      style,
    ),
    ...fixField(
      first.fix && (only ? first.fix : `For ${nameOf(first)}; do the same for the others.\n${first.fix}`),
      style,
    ),
  ].join('\n');
}
