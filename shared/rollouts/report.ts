// A week, or any other window, of launches, findings, pages and gaps.
import type { LaunchHistory } from '../launches/history.js';
import { mergeSums } from '../launches/tally.js';
import { isAllClear } from '../model/alert.js';
import type { CoverageGap } from '../model/coverage.js';
import { type Finding, isFirm, SEVERITIES } from '../model/finding.js';
import { clusterKey } from '../model/fleet.js';
import type { SentPage } from '../model/incident.js';
import type { ListedFinding } from '../model/listed-finding.js';
import { iso, SECOND_MS } from '../model/time.js';
import { groupBy } from '../text/group-by.js';
import type { JoinRow, PeriodReport } from './answers.js';
import { differencesAmong } from './differences.js';
import { joinFiguresOf, joinRowsOf } from './joins.js';
import { basisOf, hasNames, isInPlace, type LaunchFilter, select } from './selection.js';

const MAX_WORST = 10;

/** One time that a finding was open, with its firm cause. */
export interface FindingEpisode
  extends Pick<
    Finding,
    | 'id'
    | 'episode'
    | 'kind'
    | 'severity'
    | 'account'
    | 'region'
    | 'cluster'
    | 'group'
    | 'team'
    | 'openedAt'
    | 'resolvedAt'
    | 'resolution'
  > {
  rule?: string;
}

export function episodeOf(finding: FindingEpisode & Pick<ListedFinding, 'causes'>): FindingEpisode {
  const { id, episode, kind, severity, account, region, cluster, group, team, openedAt, resolvedAt, resolution } =
    finding;
  const rule = finding.causes.find(isFirm)?.rule;
  return { id, episode, kind, severity, account, region, cluster, group, team, openedAt, resolvedAt, resolution, rule };
}

/** Each list may hold more than the window and the filter call for. */
export interface ReportSources {
  launches: LaunchHistory;
  /** The window of the same length before. */
  launchesBefore?: LaunchHistory;
  episodes: readonly FindingEpisode[];
  pages: readonly SentPage[];
  gaps: readonly CoverageGap[];
  notRead: string[];
}

export type ReportFilter = Pick<LaunchFilter, 'account' | 'region' | 'cluster' | 'team'>;

type Window = Pick<LaunchHistory, 'from' | 'to'>;

const endOf = ({ resolvedAt }: { resolvedAt?: string }) => (resolvedAt ? Date.parse(resolvedAt) : Infinity);
const secondsOf = (ms: number) => Math.round(ms / SECOND_MS);

const worstOf = (rows: JoinRow[]) =>
  rows.filter(({ failed, lost, differs }) => failed + lost + differs.length > 0).slice(0, MAX_WORST);

function resolveTimesOf(episodes: readonly FindingEpisode[], { from, to }: Window): PeriodReport['findings'] {
  return SEVERITIES.flatMap((severity) => {
    const own = episodes.filter((episode) => episode.severity === severity);
    const ended = own.filter((episode) => endOf(episode) <= to);
    const times = ended
      .filter(isAllClear)
      .map((episode) => secondsOf(endOf(episode) - Date.parse(episode.openedAt)))
      .sort((a, b) => a - b);
    if (own.length === 0) return [];
    return {
      severity,
      opened: own.filter(({ openedAt }) => Date.parse(openedAt) >= from).length,
      resolved: times.length,
      closed: ended.length - times.length,
      stillOpen: own.length - ended.length,
      medianSeconds: times[Math.ceil(times.length / 2) - 1],
      longestSeconds: times.at(-1),
    };
  });
}

function repeatOffendersOf(episodes: readonly FindingEpisode[], { from, to }: Window): PeriodReport['repeatOffenders'] {
  const openMs = (one: FindingEpisode) => Math.min(endOf(one), to) - Math.max(Date.parse(one.openedAt), from);
  return groupBy(episodes, ({ id }) => id)
    .filter((same) => same.length > 1)
    .map((same) => {
      const [{ id, account, region, cluster, group, kind }] = same;
      return {
        finding: id,
        account,
        region,
        cluster,
        group,
        kind,
        episodes: same.length,
        openSeconds: secondsOf(same.reduce((sum, one) => sum + openMs(one), 0)),
        rules: [...new Set(same.flatMap(({ rule }) => rule ?? []))],
      };
    })
    .sort((a, b) => b.episodes - a.episodes || b.openSeconds - a.openSeconds)
    .slice(0, MAX_WORST);
}

/** A page often goes out before the cause is known, so the episode's cause is preferred to the page's. */
function pagesByRule(pages: readonly SentPage[], episodes: readonly FindingEpisode[]): PeriodReport['pages'] {
  const rules = new Map(episodes.map(({ id, episode, rule }) => [`${id}#${episode}`, rule]));
  const episodeOf = ({ finding, episode }: SentPage) => `${finding}#${episode}`;
  // Each route pages for itself. An outage counts as often as it paged on any one of them.
  const counted = groupBy(pages, episodeOf).flatMap((same) =>
    groupBy(same, ({ route }) => route)
      .reduce((most, onRoute) => (onRoute.length > most.length ? onRoute : most))
      .map((page) => ({ ...page, rule: rules.get(episodeOf(page)) ?? page.rule })),
  );
  return groupBy(counted, ({ rule, kind }) => rule ?? kind)
    .map((same) => {
      const [{ rule, kind }] = same;
      return { ...(rule ? { rule } : { kind }), pages: same.length, clusters: new Set(same.map(clusterKey)).size };
    })
    .sort((a, b) => b.pages - a.pages);
}

/** Those that last come first. A cluster that was never fully covered has no stored gap, and is one all the same. */
function gapsOf(stored: readonly CoverageGap[], { blindSpots, coverage, from, to }: LaunchHistory) {
  const known = groupBy(stored, ({ id, lostAt }) => `${id}#${lostAt}`).map(([gap]) => gap);
  const lostAts = new Map(
    known.flatMap((gap) => (gap.resolvedAt ? [] : [[clusterKey(gap.coverage), gap.lostAt] as const])),
  );
  const reasons = new Map(coverage.map((row) => [clusterKey(row), row.reason]));
  const lasting = blindSpots
    .filter((spot) => spot.to === undefined)
    .map(({ account, region, cluster, reason: status, from: since }) => {
      const key = clusterKey({ account, region, cluster });
      const began = since === undefined ? lostAts.get(key) : iso(since);
      return {
        account,
        region,
        cluster,
        status,
        reason: status === 'not-swept' ? undefined : reasons.get(key),
        from: began,
      };
    });
  const ended = known
    .filter((gap) => gap.resolvedAt && endOf(gap) >= from)
    .map(({ coverage: { account, region, cluster, status, reason }, lostAt, resolvedAt }) => {
      return { account, region, cluster, status, reason, from: lostAt, to: resolvedAt };
    });
  return [...lasting, ...ended].filter((gap) => !gap.from || Date.parse(gap.from) <= to);
}

export function reportOf(sources: ReportSources, filter: ReportFilter): PeriodReport {
  const history = select(sources.launches, filter);
  const earlier = sources.launchesBefore && select(sources.launchesBefore, filter);
  const { from, to, tallies } = history;
  const isWanted = (one: FindingEpisode | SentPage) => isInPlace(one, filter) && hasNames(one, filter);
  const episodes = sources.episodes.filter(
    (one) => isWanted(one) && Date.parse(one.openedAt) <= to && endOf(one) >= from,
  );
  const pages = sources.pages.filter((page) => isWanted(page) && from <= page.at && page.at <= to);
  const gaps = sources.gaps.filter(({ coverage }) => isInPlace(coverage, filter));
  const [now, before] = [mergeSums(tallies), mergeSums(earlier?.tallies ?? [])];
  const isWhole = ({ blindSpots }: LaunchHistory) => blindSpots.every((spot) => spot.to === undefined);
  // Where failures may be missing from a window, it only seems to be the better one.
  const [worse = [], better = []] = differencesAmong([now, before]);
  const against = (other: LaunchHistory | undefined) => (difference: string) =>
    difference === 'slower' || (other !== undefined && isWhole(other));
  return {
    ...basisOf(sources.launches, filter),
    launches: joinFiguresOf(now),
    before: earlier && { from: iso(earlier.from), launches: joinFiguresOf(before), isWhole: isWhole(earlier) },
    worse: worse.filter(against(earlier)),
    better: better.filter(against(history)),
    worstAmis: worstOf(joinRowsOf(tallies, ['ami-name'])),
    worstGroups: worstOf(joinRowsOf(tallies, ['group'])),
    findings: resolveTimesOf(episodes, history),
    repeatOffenders: repeatOffendersOf(episodes, history),
    pages: pagesByRule(pages, episodes),
    gaps: gapsOf(gaps, history),
    notRead: sources.notRead,
  };
}
