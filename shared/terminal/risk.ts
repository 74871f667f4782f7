import { accountLabel } from '../model/fleet.js';
import { RISK_STATES, type RiskRow, skippedChecksOf } from '../model/risk-row.js';
import { duration } from '../model/time.js';
import { notCheckedTexts } from '../text/not-checked.js';
import { allPrintable } from '../text/printable.js';
import { count, listOf } from '../text/words.js';
import { notCheckedInFull, renderCauses } from './finding.js';
import { bullets, field, prose, type Style, VERDICT_COLOURS } from './text.js';

const MAX_REASONS = 3;

/** Its first cause's rule, or why it has no verdict. */
export function riskCauseOf({ verdict, causes: [cause], unchecked, failingSubnets }: RiskRow): string | undefined {
  if (cause) return `${cause.rule}${failingSubnets ? ` in ${count(failingSubnets.length, 'subnet')}` : ''}`;
  if (verdict === 'not-judged') return unchecked[0]?.reason;
  return unchecked.length > 0 ? `not checked: ${listOf(notCheckedTexts(unchecked), 1)}` : undefined;
}

/** What a list of risks adds up to, what it could not check, and how old it is. */
export function riskTotals(rows: readonly RiskRow[], now: number): string[] {
  const groups = rows.filter(({ id }) => id);
  const verdicts = RISK_STATES.flatMap((state) => {
    const n = groups.filter(({ verdict }) => verdict === state).length;
    return n > 0 ? `${n} ${state}` : [];
  });
  const oldestAt = groups.reduce((at, { judgedAt = '' }) => Math.min(at, Date.parse(judgedAt)), now);
  const unseen = rows.length - groups.length;
  const skipped = skippedChecksOf(rows);
  return [
    groups.length > 0 &&
      `${count(groups.length, 'group')}: ${verdicts.join(', ')}. The oldest judgement is ${duration(now - oldestAt)} old.`,
    unseen > 0 && `Groups may be missing for ${count(unseen, 'cluster or scope', 'clusters or scopes')}.`,
    ...skipped.slice(0, MAX_REASONS),
    skipped.length > MAX_REASONS && 'For all that was not checked: rollcall risks --verdict all --csv',
    groups.some(({ causes }) => causes.length > 0) && 'For the evidence and the fix: rollcall risks ID',
  ].filter((line) => line !== false);
}

const headingOf = ({ verdict, cluster, group, groupType, id }: RiskRow, { colors }: Style): string =>
  `${colors.bold(colors[VERDICT_COLOURS[verdict]](verdict.replace('-', ' ').toUpperCase()))}  ${colors.bold(`${cluster} / ${group}`)} (${groupType}, ${id})`;

export function renderRiskInBrief(raw: RiskRow, style: Style): string {
  const row = allPrintable(raw);
  const [cause] = row.causes;
  return [
    headingOf(row, style),
    ...field('Cause', prose(cause && `${cause.summary} (${cause.rule})`, style), style),
  ].join('\n');
}

/** All that is known of one group's risk. */
export function renderRisk(raw: RiskRow, view: Style & { now: number }): string {
  const row = allPrintable(raw);
  const { now } = view;
  const { since, judgedAt, silencedBy: silence } = row;
  const ago = (time: string) => `${time}, ${duration(now - Date.parse(time))} ago`;
  const line = (label: string, text: string | false | undefined) => field(label, prose(text || undefined, view), view);
  const head = [
    headingOf(row, view),
    ...line('Where', `${accountLabel(row)}, ${row.region}${row.team ? `, team ${row.team}` : ''}`),
    ...line('Fails in', row.failingSubnets?.join(', ')),
    ...line('Since', since && ago(since)),
    ...line('Judged', judgedAt && `${ago(judgedAt)}${row.stale ? ' (stale)' : ''}`),
    ...line('Note', row.mayGrow === false && 'Its size or limits allow no launch, so no warning is sent.'),
    ...line('Happening', row.finding && `rollcall show ${row.finding}`),
    ...line(
      'Silenced',
      silence && `Until ${silence.expiresAt} (${silence.id}), by ${silence.author}: ${silence.reason}`,
    ),
  ];
  return [
    head.join('\n'),
    renderCauses(row.causes, view),
    field('Unconfirmed', bullets((row.notRechecked ?? []).map(notCheckedInFull), view), view).join('\n'),
    field('Not checked', bullets(row.unchecked.map(notCheckedInFull), view), view).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
