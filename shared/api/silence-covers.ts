import pLimit from 'p-limit';
import { riskSubjectOf } from '../alerts/risks.js';
import { matches, mayMatch } from '../alerts/silences.js';
import { subjectOf } from '../alerts/subject.js';
import type { AlertSubject, RiskSubject } from '../model/alert.js';
import { ALL_REGIONS, type Coverage } from '../model/coverage.js';
import { worstFirst } from '../model/finding-order.js';
import { clusterKey } from '../model/fleet.js';
import { listedOf } from '../model/listed-finding.js';
import { type Risk, willFail } from '../model/risk.js';
import { GAP_KIND, type Matchers, RISK_KIND, type Silence } from '../model/silence.js';
import { type CoveredAlert, type CoveredPlace, onlyIdOf, type SilenceCover } from '../model/silence-cover.js';
import { gapId } from '../roll-call/ids.js';
import { getFinding } from '../store/finding-queries.js';
import { getGapItem } from '../store/findings.js';
import { readRisksUpTo } from '../store/risks.js';
import { readScopesUpTo } from '../store/scopes.js';
import { listSilences } from '../store/silences.js';
import type { Table } from '../store/table.js';
import { count, listOf } from '../text/words.js';
import type { CoverRow } from './answers.js';
import {
  MAX_COVER_CLUSTERS_READ,
  MAX_COVER_GAPS_READ,
  MAX_COVERS_PER_PAGE,
  MAX_LISTED_IN_COVER,
  MAX_LISTED_IN_PREVIEW,
  MAX_SCOPES_READ,
  MAX_SUMMARY_ITEMS,
} from './limits.js';
import { type ListPage, pageOf } from './paging.js';
import type { CoversQuery } from './requests.js';
import { checkNamedId } from './silences.js';
import { readUpToBound } from './summary.js';

const READS_AT_ONCE = 16;

type Subject = AlertSubject | RiskSubject;
type Place = CoveredPlace & { team?: string };
type PlaceRow = Place & Partial<Pick<Coverage, 'status'>>;

/** What was read of one sort of thing, and what was not. */
interface PartRead<T> {
  items: T[];
  notRead?: string;
}

const NOTHING = { items: [] };

/** Whether the matchers leave room for findings, gaps or risks, whose ids start with f, g and r. */
function allows(matchers: Matchers, letter: 'f' | 'g' | 'r'): boolean {
  const { kind } = matchers;
  const ofKind = kind && (kind === GAP_KIND ? 'g' : kind === RISK_KIND ? 'r' : 'f');
  return (ofKind ?? letter) === letter && (onlyIdOf(matchers)?.[0] ?? letter) === letter;
}

async function readFindings(table: Table, id?: string): Promise<PartRead<AlertSubject>> {
  if (id) {
    const finding = await getFinding(table, id);
    return finding?.status === 'open' ? { items: [subjectOf(listedOf(finding))] } : NOTHING;
  }
  const { findings, truncated } = await readUpToBound(table, 'open');
  const notRead = truncated ? `Open findings beyond the newest ${MAX_SUMMARY_ITEMS}.` : undefined;
  return { items: findings.sort(worstFirst).map(subjectOf), notRead };
}

/** The coverage rows, with one that has no cluster for a scope that has not been swept. */
async function readPlaces(table: Table, account?: string): Promise<PartRead<PlaceRow>> {
  const { records, isCut } = await readScopesUpTo(table, MAX_SCOPES_READ, account);
  return {
    items: records.flatMap<PlaceRow>(({ scope, coverage }) => coverage ?? [placeOf(scope)]),
    notRead: isCut ? `Accounts and regions beyond the first ${MAX_SCOPES_READ}.` : undefined,
  };
}

async function readGaps(table: Table, ids: readonly string[]): Promise<PartRead<AlertSubject>> {
  const items = await pLimit(READS_AT_ONCE).map(ids.slice(0, MAX_COVER_GAPS_READ), (id) => getGapItem(table, id));
  return {
    items: items.flatMap((item) => (item?.gap.status === 'open' ? subjectOf(item.gap) : [])),
    notRead: ids.length > MAX_COVER_GAPS_READ ? `Coverage gaps beyond the first ${MAX_COVER_GAPS_READ}.` : undefined,
  };
}

/** Every group that preflight has judged, whatever its verdict. */
async function readGroups(table: Table, account?: string): Promise<PartRead<Risk>> {
  const { clusters, isCut } = await readRisksUpTo(table, MAX_COVER_CLUSTERS_READ, account);
  const items = clusters.flatMap(({ value }) => value?.risks ?? []);
  if (isCut) return { items, notRead: `The risks of clusters beyond the first ${MAX_COVER_CLUSTERS_READ}.` };
  const damaged = clusters.flatMap(({ cluster, value }) => (value ? [] : cluster));
  return { items, notRead: damaged.length > 0 ? `The risks of ${listOf(damaged)}.` : undefined };
}

const placeOf = ({ account, accountName, region, cluster }: CoveredPlace) => ({
  account,
  accountName,
  region,
  cluster,
});

function alertOf(subject: Subject): CoveredAlert {
  const { id, severity, group, summary } = subject;
  return { id, severity, ...placeOf(subject), group, summary };
}

/** A gap's place and a group's stand for the cluster's, since a group may have a team of its own. */
function distinctPlaces(places: readonly Place[]): Place[] {
  const keyOf = (place: Place) => `${clusterKey(place)} ${place.team}`;
  const distinct = new Map(places.map((place) => [keyOf(place), { ...placeOf(place), team: place.team }]));
  return [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, place]) => place);
}

/** Reads once all that any of the matchers could cover, and gives a function that says what one of them does. */
async function readCoverFinder(table: Table, all: readonly Matchers[], listed: number) {
  const [only] = all.length === 1 ? all : [];
  const id = only && onlyIdOf(only);
  const needs = (letter: 'f' | 'g' | 'r') => all.some((matchers) => allows(matchers, letter));
  const [findings, places, groups]: [PartRead<AlertSubject>, PartRead<PlaceRow>, PartRead<Risk>] = await Promise.all([
    needs('f') ? readFindings(table, id) : NOTHING,
    id ? NOTHING : readPlaces(table, only?.account),
    needs('r') || all.some(({ team }) => team) ? readGroups(table, only?.account) : NOTHING,
  ]);
  const mayHaveGap = places.items.filter(
    (row) => row.status && row.status !== 'full' && all.some((each) => allows(each, 'g') && mayMatch(each, row)),
  );
  const namedGaps = all.flatMap((matchers) => (allows(matchers, 'g') && onlyIdOf(matchers)) || []);
  const gaps = await readGaps(table, [...new Set([...namedGaps, ...mayHaveGap.map((row) => gapId(row, row.cluster))])]);
  const risks = groups.items.filter(willFail).map(riskSubjectOf);
  const clusters = distinctPlaces([...places.items, ...findings.items, ...groups.items].filter((one) => one.cluster));
  const unlisted = places.items.filter(({ cluster }) => !cluster);

  return (matchers: Matchers): SilenceCover => {
    const first = <T, R>(items: T[], shown: (item: T) => R) => ({
      count: items.length,
      items: items.slice(0, listed).map(shown),
    });
    const named = onlyIdOf(matchers);
    const covered = (subjects: readonly Subject[]) =>
      first(
        subjects.filter((subject) => (!named || subject.id === named) && matches(matchers, subject)),
        alertOf,
      );
    const reached = (some: Place[]) => (named ? [] : some.filter((place) => mayMatch(matchers, place)));
    const { account, region } = matchers;
    // A row for all of an account's regions may hide any one of them.
    const hidden = named
      ? []
      : unlisted.filter((row) => mayMatch({ account, region: row.region === ALL_REGIONS ? undefined : region }, row));
    const byCluster = new Map(reached(clusters).map((place) => [clusterKey(place), place]));
    const accounts = [...new Set(hidden.map((row) => row.accountName ?? row.account))];
    return {
      findings: covered(findings.items),
      gaps: covered(gaps.items),
      risks: covered(risks),
      clusters: first([...byCluster.values()], placeOf),
      notRead: [
        allows(matchers, 'f') && findings.notRead,
        allows(matchers, 'g') && gaps.notRead,
        allows(matchers, 'r') && groups.notRead,
        !named && places.notRead,
        hidden.length > 0 && `The clusters in ${count(hidden.length, 'region')} of ${listOf(accounts)}.`,
      ].filter((text) => typeof text === 'string'),
    };
  };
}

/** What a silence with these matchers covers, whether or not there is one. */
export async function previewSilence(table: Table, matchers: Matchers): Promise<SilenceCover> {
  const cover = (await readCoverFinder(table, [matchers], MAX_LISTED_IN_PREVIEW))(matchers);
  if (cover.findings.count + cover.gaps.count + cover.risks.count === 0) await checkNamedId(table, matchers);
  return cover;
}

/** What each active silence covers. */
export async function pageCovers(table: Table, { limit, cursor }: CoversQuery): Promise<ListPage<CoverRow>> {
  const silences = await listSilences(table);
  if (silences.length === 0) return { items: [], cursor: null };
  const all = silences.map(({ matchers }) => matchers);
  const coverOf = await readCoverFinder(table, all, MAX_LISTED_IN_COVER);
  const rowOf = ({ id, matchers }: Silence) => ({ id, covers: coverOf(matchers) });
  return pageOf(
    silences,
    { keyOf: ({ id }) => id, rowOf },
    { cursor, limit: Math.min(limit, MAX_COVERS_PER_PAGE) },
    { list: 'covers' },
  );
}
