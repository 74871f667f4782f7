import type { FindingRow } from '../../../shared/api/answers.js';
import { isFirm, RESOLUTION_TEXTS } from '../../../shared/model/finding.js';
import { impactText } from '../../../shared/model/impact.js';
import { shortDuration } from '../../../shared/model/time.js';
import { SEVERITY_COLOURS, type Style, wrap } from '../../../shared/terminal/text.js';
import { printable } from '../../../shared/text/printable.js';

const LABEL_WIDTH = 10;

/** One item of a list that is read by a person: a label in the margin, a title, and lines under it. */
export interface ListEntry {
  label: string;
  colour?: 'red' | 'yellow' | 'green' | 'dim';
  title: string;
  /** After the title. */
  details: (string | false | undefined)[];
  lines: (string | false | undefined)[];
  /** Never wrapped, so that it pastes as it is. */
  command?: string;
}

export function renderEntry(
  { label, colour = 'dim', title, details, lines, command }: ListEntry,
  { colors, width }: Style,
): string {
  const below = lines.flatMap((line) => (line ? wrap(printable(line), width - LABEL_WIDTH) : []));
  const aside = printable(details.filter(Boolean).join(' · '));
  const margin = ' '.repeat(LABEL_WIDTH);
  const gap = LABEL_WIDTH + title.length + 2 + aside.length <= width ? '  ' : `\n${margin}`;
  return [
    colors[colour](label.toUpperCase().padEnd(LABEL_WIDTH)) + colors.bold(printable(title)) + gap + colors.dim(aside),
    ...below.map((line) => margin + line),
    ...(command ? [margin + colors.cyan(printable(command))] : []),
  ].join('\n');
}

export function causeSentence({ causes: [best] }: FindingRow): string {
  if (!best) return 'The cause is not known.';
  const doubt = isFirm(best) ? (best.confidence === 'likely' ? 'Likely: ' : '') : 'The cause is not known. Possibly: ';
  return doubt + best.summary;
}

export function findingEntry(finding: FindingRow, now: number): ListEntry {
  const { id, severity, account, accountName = account, region, silencedBy, resolution, resolvedAt } = finding;
  const since = (time: string) => shortDuration(now - Date.parse(time));
  const state = resolution ? RESOLUTION_TEXTS[resolution] : impactText(finding);
  const age = resolvedAt ? `ended ${since(resolvedAt)} ago` : `open ${since(finding.openedAt)}`;
  return {
    label: resolvedAt ? 'resolved' : silencedBy ? 'silenced' : severity,
    colour: resolvedAt || silencedBy ? 'dim' : SEVERITY_COLOURS[severity],
    title: `${finding.cluster} / ${finding.group}`,
    details: [accountName, region, (resolvedAt || silencedBy) && severity, age, id],
    lines: [
      `${finding.summary}${state ? ` (${state})` : ''}.`,
      causeSentence(finding),
      silencedBy && `Silenced for ${shortDuration(Date.parse(silencedBy.expiresAt) - now)} more: ${silencedBy.reason}`,
    ],
  };
}
