import { levelOf } from '../../../../shared/api/gaps.js';
import type { SearchResult } from '../../../../shared/api/search/answers.js';
import { count, listOf } from '../../../../shared/text/words.js';
import { findingCells, LastEvent } from './finding-rows.js';
import { Ago, Badge } from './parts.js';
import { riskCells } from './risk-rows.js';
import { clusterHref, findingHref, href, riskHref } from './route.js';
import { LinkRow, type RowCells } from './row.js';
import { accountOf, placeText } from './words.js';

const ABOUT_A_MACHINE: readonly SearchResult['matched'][] = ['instance', 'node', 'ami', 'mention'];

function cellsOf(result: SearchResult, text: string): RowCells & { to: string } {
  switch (result.type) {
    case 'finding': {
      const { finding, episode, matched } = result;
      return {
        ...findingCells(finding),
        to: findingHref(finding.id, { episode: episode?.toString(), q: ABOUT_A_MACHINE.includes(matched) ? text : '' }),
        what: `${episode ? 'Now: ' : ''}${finding.summary}`,
        aside: <LastEvent finding={finding} />,
      };
    }
    case 'instance': {
      const { launch } = result;
      const what = (
        <>
          Launched <Ago time={launch.launchedAt} />
        </>
      );
      return { to: clusterHref(launch), name: `${launch.cluster} / ${launch.group}`, place: placeText(launch), what };
    }
    case 'gap': {
      const { account, region, cluster, status } = result.gap;
      return {
        to: href('/coverage', { account, region, cluster }),
        badges: <Badge tone={status === 'open' ? 'warning' : 'resolved'} />,
        name: cluster ?? 'All clusters',
        place: placeText(result.gap),
        what: status === 'open' ? 'Coverage is lost here' : 'Coverage was lost here',
      };
    }
    case 'risk':
      return { ...riskCells(result.risk), to: riskHref(result.risk.id ?? '') };
    case 'cluster': {
      const { coverage } = result;
      const level = levelOf(coverage);
      return {
        to: clusterHref(coverage),
        // Full coverage does not say that it is healthy, so it gets no green badge.
        badges: level !== 'full' && <Badge tone={level} />,
        name: coverage.cluster,
        place: placeText(coverage),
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
  const cells = cellsOf(result, text);
  return (
    <LinkRow
      {...cells}
      aside={
        <>
          {result.why}
          {cells.aside}
        </>
      }
    />
  );
}
