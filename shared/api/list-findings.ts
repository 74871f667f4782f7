import type { Finding } from '../model/finding.js';
import { rowNamesOf } from '../model/finding-names.js';
import { worstFirstKey } from '../model/finding-order.js';
import type { ListedFinding } from '../model/listed-finding.js';
import { exactName, fitsNames } from '../model/name-filters.js';
import { iso } from '../model/time.js';
import {
  getFinding,
  type IndexFilter,
  positionAt,
  readStretch,
  readUpTo,
  stretchCost,
} from '../store/finding-queries.js';
import { orderOf } from '../store/findings.js';
import { findFormerNames } from '../store/former-names.js';
import type { Table } from '../store/table.js';
import { isAmiNamed } from '../text/ami.js';
import type { FindingRow, FindingsPage } from './answers.js';
import { MAX_FINDINGS_PER_PAGE, MAX_HISTORIES_READ, MAX_ITEMS_READ, MAX_SUMMARY_ITEMS } from './limits.js';
import { cursorAt, pageFiller, positionOf } from './paging.js';
import type { FindingsQuery } from './requests.js';
import { readSilencer } from './silences.js';
import { currentSpan, earlierSpans, overlaps, type Span } from './spans.js';

type Filters = Omit<FindingsQuery, 'limit' | 'cursor'>;

const EXACT_FILTERS = ['status', 'account', 'region', 'kind', 'severity'] as const;

function matches(finding: ListedFinding, filters: Filters): boolean {
  const { rule, ami } = filters;
  return (
    EXACT_FILTERS.every((name) => !filters[name] || filters[name] === finding[name]) &&
    fitsNames(filters, finding) &&
    (!rule || finding.causes.some((cause) => cause.rule === rule)) &&
    (!ami || finding.amis.some((id) => isAmiNamed(ami, { id, name: finding.amiNames?.[id] })))
  );
}

/** An answer, or the question to ask of the whole finding where its row cannot tell. */
type RowTest = boolean | ((whole: Finding) => boolean);

function wasOpenIn(window: Span, finding: ListedFinding): RowTest {
  const current = currentSpan(finding);
  if (overlaps(window, current)) return true;
  if (finding.episode === 1 || window.to >= current.from) return false;
  return (whole) => earlierSpans(whole).some((span) => overlaps(window, span));
}

function namesInstance(id: string, finding: ListedFinding): RowTest {
  const { instances, earlierInstances, mentions } = finding;
  if (instances.some((one) => one.id === id) || earlierInstances.includes(id)) return true;
  if (mentions) return mentions.includes(id);
  // An earlier version wrote this row, and its text may name an instance that its list had no room for.
  return finding.instanceCount > instances.length && ((whole) => rowNamesOf(whole).mentions.includes(id));
}

const windowOf = ({ since, until }: Filters): Span => ({
  from: since ? Date.parse(since) : -Infinity,
  to: until ? Date.parse(until) : Infinity,
});

/** Gives a function that applies the filters. It answers undefined once this request has read enough findings whole. */
async function readFilter(table: Table, filters: Filters) {
  const { instance } = filters;
  const window = windowOf(filters);
  const former = new Set(instance ? (await findFormerNames(table, instance)).names.map(({ id }) => id) : []);
  let wholesRead = 0;
  return async (finding: ListedFinding): Promise<boolean | undefined> => {
    if (!matches(finding, filters)) return false;
    const tests = [wasOpenIn(window, finding), !instance || former.has(finding.id) || namesInstance(instance, finding)];
    if (tests.includes(false)) return false;
    const questions = tests.filter((test) => typeof test === 'function');
    if (questions.length === 0) return true;
    if (++wholesRead > MAX_HISTORIES_READ) return undefined;
    const whole = await getFinding(table, finding.id);
    return whole !== undefined && questions.every((question) => question(whole));
  };
}

const indexFilterOf = ({ status, cluster }: Filters): IndexFilter => ({
  status,
  cluster: exactName(cluster),
});

/** By when each was first seen. Stops with a cursor when the page is full or enough has been read. */
async function listNewestFirst(table: Table, { limit, cursor, order, ...filters }: FindingsQuery) {
  const binding = { list: 'findings', ...filters };
  const { to } = windowOf(filters);
  let position = positionOf(cursor, binding) ?? (to < table.clock.now() ? positionAt(iso(to)) : '');

  const isWanted = await readFilter(table, filters);
  const indexed = indexFilterOf(filters);
  let silenced: Awaited<ReturnType<typeof readSilencer>> | undefined;
  const page = pageFiller<FindingRow>(limit);
  const stop = () => ({ items: page.items, cursor: cursorAt(position, binding) });
  let itemsRead = 0;
  // One more than the page shows whether it is the last. If filters drop items, the reads that follow are larger.
  for (let size = limit + 1; itemsRead + stretchCost(indexed, size) <= MAX_ITEMS_READ; ) {
    const stretch = await readStretch(table, indexed, size, position || undefined);
    itemsRead += stretch.itemsRead;
    for (const finding of stretch.findings) {
      const wanted = await isWanted(finding);
      if (wanted === undefined) return stop();
      if (wanted && finding.status === 'open') silenced ??= await readSilencer(table);
      if (wanted && !page.add(silenced?.(finding) ?? finding)) return stop();
      position = orderOf(finding);
    }
    if (!stretch.next) return { items: page.items, cursor: null };
    position = stretch.next;
    if (page.items.length === limit) break;
    size = Math.min(size * 4, MAX_FINDINGS_PER_PAGE);
  }
  return stop();
}

/** No index has this order, so each page ranks all that it could hold. It reads the resolved only if it gets to them. */
async function listWorstFirst(table: Table, { limit, cursor, ...filters }: FindingsQuery): Promise<FindingsPage> {
  const binding = { list: 'findings', ...filters };
  let position = positionOf(cursor, binding) ?? '';
  const [isWanted, silenced] = await Promise.all([readFilter(table, filters), readSilencer(table)]);
  const indexed = indexFilterOf(filters);
  const parts = indexed.cluster || indexed.status ? [indexed] : ([{ status: 'open' }, { status: 'resolved' }] as const);
  const page = pageFiller<FindingRow>(limit);
  let truncated = false;
  for (const part of parts) {
    const read = await readUpTo(table, part, MAX_SUMMARY_ITEMS);
    truncated ||= read.truncated;
    const ranked = read.findings
      .map(silenced)
      .map((finding) => ({ finding, key: worstFirstKey(finding) }))
      .filter(({ finding, key }) => key > position && !page.items.some(({ id }) => id === finding.id))
      .sort((a, b) => (a.key < b.key ? -1 : 1));
    for (const { finding, key } of ranked) {
      const wanted = await isWanted(finding);
      if (wanted === undefined || (wanted && !page.add(finding)))
        return { items: page.items, cursor: cursorAt(position, binding), truncated };
      position = key;
    }
  }
  return { items: page.items, cursor: null, truncated };
}

export const listFindings = (table: Table, query: FindingsQuery): Promise<FindingsPage> =>
  query.order === 'worst' ? listWorstFirst(table, query) : listNewestFirst(table, query);
