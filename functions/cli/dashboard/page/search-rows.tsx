import type { ComponentChildren } from 'preact';
import { levelOf } from '../../../../shared/api/gaps.js';
import type { SearchResult } from '../../../../shared/api/search/answers.js';
import { isFirm } from '../../../../shared/model/finding.js';
import { count, listOf } from '../../../../shared/text/words.js';
import { Ago, Badge } from './parts.js';
import { RiskBadges, riskHref, riskNameOf, riskSummaryOf } from './risk-rows.js';
import { clusterHref, href } from './route.js';
import { accountOf } from './words.js';

interface RowParts {
  to: string;
  badges?: ComponentChildren;
  name: string;
  place: string;
  what?: ComponentChildren;
}

const placeOf = (place: { account: string; accountName?: string; region: string }) =>
  `${accountOf(place)} · ${place.region}`;

const ABOUT_A_MACHINE: readonly SearchResult['matched'][] = ['instance', 'node', 'ami', 'mention'];

function partsOf(result: SearchResult, text: string): RowParts {
  switch (result.type) {
    case 'finding': {
      const { finding, episode, matched } = result;
      const { id, status, severity, silencedBy, resolvedAt } = finding;
      return {
        to: href(`/findings/${id}`, { episode: episode?.toString(), q: ABOUT_A_MACHINE.includes(matched) ? text : '' }),
        badges: [<Badge tone={status === 'open' ? severity : 'resolved'} />, silencedBy && <Badge tone="silenced" />],
        name: `${finding.cluster} / ${finding.group}`,
        place: placeOf(finding),
        what: (
          <>
            {episode && 'Now: '}
            {finding.summary}, {resolvedAt ? 'resolved' : 'opened'} <Ago time={resolvedAt ?? finding.openedAt} />
            <small>{finding.causes.find(isFirm)?.summary ?? 'Cause unknown'}</small>
          </>
        ),
      };
    }
    case 'instance': {
      const { launch } = result;
      const what = (
        <>
          Launched <Ago time={launch.launchedAt} />
        </>
      );
      return { to: clusterHref(launch), name: `${launch.cluster} / ${launch.group}`, place: placeOf(launch), what };
    }
    case 'gap': {
      const { account, region, cluster, status } = result.gap;
      return {
        to: href('/coverage', { account, region, cluster }),
        badges: <Badge tone={status === 'open' ? 'warning' : 'resolved'} />,
        name: cluster ?? 'All clusters',
        place: placeOf(result.gap),
        what: status === 'open' ? 'Coverage is lost here' : 'Coverage was lost here',
      };
    }
    case 'risk': {
      const { risk } = result;
      return {
        to: riskHref(risk.id ?? ''),
        badges: <RiskBadges risk={risk} />,
        name: riskNameOf(risk),
        place: placeOf(risk),
        what: riskSummaryOf(risk),
      };
    }
    case 'cluster': {
      const { coverage } = result;
      const level = levelOf(coverage);
      return {
        to: clusterHref(coverage),
        // Full coverage does not say that it is healthy, so it gets no green badge.
        badges: level !== 'full' && <Badge tone={level} />,
        name: coverage.cluster,
        place: placeOf(coverage),
        what: level !== 'blind' && count(coverage.instances, 'instance'),
      };
    }
    case 'account': {
      const { account, clusters, unreadRegions } = result.account;
      const unread = unreadRegions.length > 0 ? `; not known in ${listOf(unreadRegions)}` : '';
      const what = count(clusters, 'cluster') + unread;
      return { to: href('/coverage', { account }), name: accountOf(result.account), place: account, what };
    }
  }
}

export function ResultRow({ result, text }: { result: SearchResult; text: string }) {
  const { to, badges, name, place, what } = partsOf(result, text);
  return (
    <a class="row columns result" href={to}>
      <span class="badges">{badges}</span>
      <span>
        <b>{name}</b>
        <small>{place}</small>
      </span>
      <span>{what}</span>
      <span class="muted">{result.why}</span>
    </a>
  );
}
