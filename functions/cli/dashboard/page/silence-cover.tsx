import { useState } from 'preact/hooks';
import { unlessRouteMissing } from '../../../../shared/api/failures.js';
import { describeMatchers } from '../../../../shared/model/matchers.js';
import type { Matchers } from '../../../../shared/model/silence.js';
import {
  type CoveredAlert,
  type CoveringSilence,
  coveredLaterText,
  coverHeadline,
  DEPLOY_FOR_COVERS,
  type SilenceCover,
} from '../../../../shared/model/silence-cover.js';
import { type Loading, useLoad } from './load.js';
import { Badge } from './parts.js';
import { VERDICTS } from './risk-rows.js';
import { findingHref, placeHref, riskHref } from './route.js';
import { placeText, TONES } from './words.js';

const FIRST_SHOWN = 4;

/** Null when the deployment is too old to say. */
export type CoverLoading = Loading<SilenceCover | null>;

export const usePreview = (matchers: Matchers): CoverLoading =>
  useLoad(`preview ${describeMatchers(matchers)}`, (api) =>
    unlessRouteMissing(api.get<SilenceCover>('/silences/preview', matchers)),
  );

type Sort = 'finding' | 'gap' | 'risk';

function CoveredRow({ alert, sort }: { alert: CoveredAlert; sort: Sort }) {
  const { id, severity, cluster = 'All clusters', group, summary } = alert;
  const { tone, title, to } = {
    finding: { ...TONES[severity], tone: severity, to: findingHref(id) },
    gap: { tone: 'blind' as const, title: 'Gap', to: placeHref(alert) },
    risk: { ...VERDICTS['will-fail'], to: riskHref(id) },
  }[sort];
  return (
    <li>
      <Badge tone={tone}>{title}</Badge> <a href={to}>{group ? `${cluster} / ${group}` : cluster}</a>
      <small class="below">
        {placeText(alert)} · {summary}
      </small>
    </li>
  );
}

function CoverLists({ cover, ...silence }: { cover: SilenceCover } & CoveringSilence) {
  const { findings, gaps, risks, clusters, notRead } = cover;
  const [showsAll, setShowsAll] = useState(false);
  const rows = [
    ...findings.items.map((alert) => ({ alert, sort: 'finding' as const })),
    ...gaps.items.map((alert) => ({ alert, sort: 'gap' as const })),
    ...risks.items.map((alert) => ({ alert, sort: 'risk' as const })),
  ];
  const shownOf = <T,>(items: T[]) => (showsAll ? items : items.slice(0, FIRST_SHOWN));
  const moreRows = findings.count + gaps.count + risks.count - shownOf(rows).length;
  const moreClusters = clusters.count - shownOf(clusters.items).length;
  return (
    <>
      <p aria-live="polite">
        <b>{coverHeadline(cover, silence)}</b>
      </p>
      <ul>
        {shownOf(rows).map((row) => (
          <CoveredRow key={row.alert.id} {...row} />
        ))}
        {moreRows > 0 && <li class="muted">and {moreRows} more</li>}
      </ul>
      <p>
        {coveredLaterText(cover, silence)}
        {shownOf(clusters.items).map((place, i) => (
          <span key={placeHref(place)}>
            {i > 0 ? ', ' : ': '}
            <a href={placeHref(place)} title={placeText(place)}>
              {place.cluster}
            </a>
          </span>
        ))}
        {moreClusters > 0 && ` and ${moreClusters} more`}.
      </p>
      {notRead.length > 0 && (
        <p>
          <Badge tone="blind">Not read</Badge> {notRead.join(' ')}
        </p>
      )}
      {Math.max(rows.length, clusters.items.length) > FIRST_SHOWN && (
        <button type="button" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show fewer' : 'Show more'}
        </button>
      )}
    </>
  );
}

/** What a silence covers, whether it is saved yet or not. */
export function Cover({ state: { data, error }, ...silence }: { state: CoverLoading } & CoveringSilence) {
  return (
    <div class="cover">
      {data ? (
        <CoverLists cover={data} {...silence} />
      ) : (
        <p class={error ? 'failure' : 'muted'} aria-live="polite">
          {data === null && DEPLOY_FOR_COVERS}
          {data === undefined && (error ? `What it covers could not be read. ${error}` : 'Reading what it covers…')}
        </p>
      )}
    </div>
  );
}
