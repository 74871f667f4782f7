import pLimit from 'p-limit';
import { isInstanceId, rowNamesOf, shortNodeName } from '../../model/finding-names.js';
import type { ListedFinding } from '../../model/listed-finding.js';
import { getFinding, readStretch } from '../../store/finding-queries.js';
import { getFindingItem, orderOf } from '../../store/findings.js';
import { type FormerName, findFormerNames } from '../../store/former-names.js';
import { loadMemories } from '../../store/memory.js';
import { isExpired, type Table } from '../../store/table.js';
import type { CoverageRow } from '../answers.js';
import { MAX_FINDINGS_SEARCHED, MAX_HISTORIES_READ, MAX_SEARCH_RESULTS } from '../limits.js';
import { cursorAt, pageFiller, positionOf } from '../paging.js';
import type { SearchQuery } from '../requests.js';
import { readSilencer } from '../silences.js';
import type { ResultOf, SearchMatch, SearchPage } from './answers.js';
import { incidentIdIn, readIncidentMembers } from './incidents.js';
import { searchLaunches } from './launches.js';
import { findingMatch, isFormerlyNamed, isHostName, isRecordId, mayHideName } from './matches.js';
import { bestResultFirst } from './order.js';
import { type SearchPart, searchGaps, searchRisks, searchScopes } from './places.js';

const STRETCH_SIZE = 1000;
/** A query reads at most 1 MB, so findings with long lists of instances come few at a time. */
const MAX_STRETCHES = 8;
const READS_AT_ONCE = 16;

async function formerNamesOf(table: Table, text: string) {
  const keys = [...new Set([text, shortNodeName(text)])];
  const found = await Promise.all(keys.map((key) => findFormerNames(table, key)));
  return {
    names: found.flatMap(({ names }) => names).filter((name) => isFormerlyNamed(text, name)),
    notRead: found.some(({ isCut }) => isCut) ? ['More findings once had this name than could be read.'] : [],
  };
}

/** The findings with these ids, by consistent reads, so that one is found as soon as its alert is sent. */
async function findingsById(table: Table, ids: readonly string[], match: SearchMatch): Promise<ResultOf<'finding'>[]> {
  const items = await pLimit(READS_AT_ONCE).map(ids, (id) => getFindingItem(table, id));
  return items.flatMap((item) =>
    item && !isExpired(item, table.clock.now()) ? { type: 'finding' as const, ...match, finding: item.listed } : [],
  );
}

/** The open findings that count an instance without having room to list it. Its cluster's memory has all their ids. */
async function findingsCounting(table: Table, { launch }: ResultOf<'instance'>): Promise<ResultOf<'finding'>[]> {
  const { open = {} } = (await loadMemories(table, launch)).clusters.get(launch.cluster) ?? {};
  const ids = Object.keys(open).filter((id) => open[id]?.instanceIds.includes(launch.id));
  const why = `${launch.id} is one of its instances, which are too many to list.`;
  return findingsById(table, ids, { matched: 'instance', why });
}

interface Sought {
  text: string;
  former: readonly FormerName[];
  /** It is part of a cluster's or an account's name, so the reads that only a machine's name needs are saved. */
  isPlace: boolean;
}

/** Newest first from a position, until enough has been read. `next` is absent at the end. */
async function searchFindings(table: Table, { text, former, isPlace }: Sought, from?: string) {
  const items: ResultOf<'finding'>[] = [];
  let [position, itemsRead, stretches, wholesRead, hasUnlisted] = [from, 0, 0, 0, false];
  const matchOf = (row: ListedFinding) =>
    findingMatch(
      text,
      row,
      former.filter(({ id }) => id === row.id),
    );
  do {
    const stretch = await readStretch(table, {}, STRETCH_SIZE, position);
    for (const finding of stretch.findings) {
      let match = matchOf(finding);
      if (!match && !isPlace && mayHideName(text, finding)) {
        if (++wholesRead > MAX_HISTORIES_READ) return { items, hasUnlisted, next: position };
        const whole = await getFinding(table, finding.id);
        match = whole && matchOf({ ...finding, ...rowNamesOf(whole) });
      }
      if (match) items.push({ type: 'finding', ...match, finding });
      hasUnlisted ||= finding.instanceCount > finding.instances.length;
      position = orderOf(finding);
    }
    itemsRead += stretch.itemsRead;
    position = stretch.next;
  } while (position && itemsRead < MAX_FINDINGS_SEARCHED && ++stretches < MAX_STRETCHES);
  return { items, hasUnlisted, next: position };
}

async function searchIncident(table: Table, id: string): Promise<SearchPart[]> {
  const { ids, notRead } = await readIncidentMembers(table, id);
  const why = `It was alerted in incident ${id}.`;
  const findingIds = ids.filter((one) => one.startsWith('f-'));
  return [
    { items: await findingsById(table, findingIds, { matched: 'mention', why }), notRead },
    await searchGaps(table, id, ids, why),
  ];
}

/** All that one page can read whole. */
async function searchOnce(
  table: Table,
  { text, former, isPlace }: Sought,
  rows: readonly CoverageRow[],
): Promise<SearchPart[]> {
  const incident = incidentIdIn(text);
  if (incident) return searchIncident(table, incident);
  const none: SearchPart = { items: [] };
  const [byId, gaps, risks, launches] = await Promise.all([
    findingsById(table, text.startsWith('f-') ? [text] : [], { matched: 'id', why: `Its id is ${text}.` }),
    searchGaps(table, text, [...new Set([text, ...former.map(({ id }) => id)])]),
    isRecordId(text) && !text.startsWith('r-') ? none : searchRisks(table, text),
    isPlace || isRecordId(text) || isHostName(text) ? none : searchLaunches(table, text, rows),
  ]);
  const instances = launches.items.filter((one) => one.type === 'instance');
  const counting = await Promise.all(instances.map((instance) => findingsCounting(table, instance)));
  return [{ items: [...byId, ...counting.flat()] }, gaps, risks, launches];
}

function blindSpotsOf(text: string, hasUnlisted: boolean): string[] {
  const isInstance = isInstanceId(text);
  if (incidentIdIn(text))
    return ['An incident that has closed is known only if it paged. Search for an id in its alert.'];
  if (isRecordId(text)) return ['A resolved finding or gap expires after a time, and a risk goes with its group.'];
  if (!isInstance && !isHostName(text)) return ['A Node is known by name only if it was in a finding.'];
  return [
    isInstance
      ? 'An instance is found by its whole id. One that was in no finding is known only while it runs, and for a few hours after.'
      : 'A Node is known by name only if it was in a finding. For any other, run rollcall explain.',
    ...(hasUnlisted ? ['Some findings have had more instances than they could list.'] : []),
  ];
}

/** The first page has all but the older findings. Each page is in order of its own. */
export async function search(table: Table, { q: text, cursor }: SearchQuery): Promise<SearchPage> {
  const binding = { list: 'search', text };
  const position = positionOf(cursor, binding);
  const [former, scopes, silenced] = await Promise.all([
    formerNamesOf(table, text),
    searchScopes(table, text),
    readSilencer(table),
  ]);
  const isPlace = scopes.items.some(({ matched }) => matched !== 'mention');
  const sought = { text, former: former.names, isPlace };
  const [findings, others] = await Promise.all([
    isRecordId(text) || incidentIdIn(text) ? undefined : searchFindings(table, sought, position),
    position === undefined ? searchOnce(table, sought, scopes.rows).then((found) => [...found, scopes]) : [],
  ]);

  const listed = new Set(findings?.items.map(({ finding }) => finding.id));
  const results = [
    ...(findings?.items ?? []),
    ...others.flatMap(({ items }) => items).filter((one) => one.type !== 'finding' || !listed.has(one.finding.id)),
  ]
    .map((one) => (one.type === 'finding' ? { ...one, finding: silenced(one.finding) } : one))
    .sort(bestResultFirst);
  const page = pageFiller<(typeof results)[number]>(MAX_SEARCH_RESULTS);
  for (const result of results) if (!page.add(result)) break;
  return {
    text,
    items: page.items,
    cursor: findings?.next ? cursorAt(findings.next, binding) : null,
    omitted: results.length - page.items.length,
    notRead: [...former.notRead, ...others.flatMap(({ notRead = [] }) => notRead)],
    blindSpots: [...blindSpotsOf(text, findings?.hasUnlisted ?? false), ...(scopes.blindSpots ?? [])],
  };
}
