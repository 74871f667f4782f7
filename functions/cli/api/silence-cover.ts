import {
  type CoveredAlert,
  type CoveredPlace,
  type CoveringSilence,
  coveredLaterText,
  coverHeadline,
  type SilenceCover,
} from '../../../shared/model/silence-cover.js';
import { printable } from '../../../shared/text/printable.js';

const placeText = ({ account, accountName, region, cluster }: CoveredPlace) =>
  [accountName ?? account, region, cluster].filter(Boolean).join('/');

const alertText = (alert: CoveredAlert) =>
  `${alert.id}  ${alert.severity.padEnd(8)}  ${placeText(alert)}${alert.group ? `/${alert.group}` : ''}: ${alert.summary}`;

/** What a silence covers, with at most `max` lines for each sort. */
export function renderCover(cover: SilenceCover, silence: CoveringSilence, max = Infinity): string {
  const { findings, gaps, risks, clusters, notRead } = cover;
  function listed<T>({ count, items }: { count: number; items: T[] }, textOf: (item: T) => string): string[] {
    const shown = items.slice(0, max).map(textOf);
    return [...shown, ...(count > shown.length ? [`and ${count - shown.length} more`] : [])].map((line) => `  ${line}`);
  }
  return [
    coverHeadline(cover, silence),
    ...[findings, gaps, risks].flatMap((some) => listed(some, alertText)),
    `${coveredLaterText(cover, silence)}.`,
    ...listed(clusters, placeText),
    ...notRead.map((text) => `Not read: ${text}`),
  ]
    .map(printable)
    .join('\n');
}
