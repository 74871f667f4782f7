import type { CoverageGap } from '../model/coverage.js';
import { type Finding, MAX_LISTED_INSTANCES } from '../model/finding.js';
import { mentionsIn, namesLost, rowNamesOf } from '../model/finding-names.js';
import { type ListedFinding, listedOf } from '../model/listed-finding.js';
import { DAY_MS } from '../model/time.js';
import { saveFormerNames } from './former-names.js';
import { DUE, type Key } from './layout.js';
import { packFinding, unpackFinding } from './packed-finding.js';
import { savePastEvent } from './past-events.js';
import { getItem, type Item, type Table, ttlOf } from './table.js';
import { updateItem } from './update.js';
import { dueAt, notifyAtOf, URGENCY, urgencyOf } from './urgency.js';

/** An item that notify looks at. Audit writes a change and its `notifyAt` at once, and leaves `alert` alone. */
export interface AlertableItem extends Item {
  /** Rises with each change by audit. */
  revision: number;
  /** The due time of the sweep that last changed it. */
  sweepDueAt: number;
  due?: typeof DUE;
  /** Its fraction is the change's urgency. */
  notifyAt?: number;
  /** Notify's own record of what it has sent. */
  alert?: unknown;
}

export interface FindingItem extends AlertableItem {
  finding: Finding;
  listed: ListedFinding;
}

export interface GapItem extends AlertableItem {
  gap: CoverageGap;
}

export const findingKey = (id: string): Key => ({ pk: `finding#${id}`, sk: 'current' });
export const gapKey = (id: string): Key => ({ pk: `gap#${id}`, sk: 'current' });
export const EPISODE_PREFIX = 'episode#';
export const episodeKey = (id: string, episode: number): Key => ({
  ...findingKey(id),
  sk: EPISODE_PREFIX + String(episode).padStart(6, '0'),
});

/** The indexes' sort key. It never changes, so a finding cannot move past a reader's cursor. */
export const orderOf = (finding: Pick<Finding, 'firstSeenAt' | 'id'>): string => `${finding.firstSeenAt}#${finding.id}`;

/** The finding, and what the indexes hold of it. */
export const findingAttributes = (finding: Finding, earlierInstances: string[] = []) => ({
  finding: packFinding(finding),
  listed: { ...listedOf(finding, earlierInstances), ...rowNamesOf(finding) },
  status: finding.status,
  cluster: finding.cluster,
  order: orderOf(finding),
});

export interface WriteContext {
  sweepDueAt: number;
  retentionDays: number;
}

const expiryOf = (from: number, { retentionDays }: WriteContext): number => ttlOf(from + retentionDays * DAY_MS);

export async function getFindingItem(table: Table, id: string): Promise<FindingItem | undefined> {
  const item = await getItem<FindingItem>(table, findingKey(id));
  return item && { ...item, finding: unpackFinding(item.finding) };
}

export const getGapItem = (table: Table, id: string) => getItem<GapItem>(table, gapKey(id));

/** Saves a change to what was read as `before`. False when another sweep has written since, or a later one did. */
export async function saveFinding(
  table: Table,
  finding: Finding,
  before: FindingItem | undefined,
  context: WriteContext,
): Promise<boolean> {
  let earlierInstances = before?.listed.earlierInstances ?? [];
  if (before && before.finding.episode < finding.episode) {
    earlierInstances = [...before.finding.instances.map(({ id }) => id), ...earlierInstances].slice(
      0,
      MAX_LISTED_INSTANCES,
    );
    await updateItem(table, episodeKey(finding.id, before.finding.episode), {
      finding: packFinding(before.finding),
      expiresAt: before.expiresAt,
    });
  }
  if (before) {
    const { id, episode } = before.finding;
    const lost = namesLost(before.finding, finding).map((name) => ({ ...name, id, episode }));
    await saveFormerNames(table, lost, before.expiresAt ?? expiryOf(table.clock.now(), context));
  }
  return saveAlertable(
    table,
    findingKey(finding.id),
    { ...findingAttributes(finding, earlierInstances), notifyAt: notifyAtOf(table.clock.now(), finding, before) },
    finding.resolvedAt,
    before,
    context,
  );
}

/** The next gap takes this one's item, so one that has ended is first copied for the report. */
export async function saveGap(table: Table, gap: CoverageGap, before: GapItem | undefined, context: WriteContext) {
  const { id, resolvedAt, coverage } = gap;
  if (resolvedAt) {
    const ended = { ...gap, coverage: { ...coverage, access: undefined, fix: undefined } };
    await savePastEvent(table, 'ended-gaps', { ...context, at: Date.parse(resolvedAt), id }, ended);
  }
  const mentions = mentionsIn([coverage.detail, coverage.undetectable, coverage.fix]);
  const names = mentions.map((name) => ({ type: 'mention' as const, name, id }));
  await saveFormerNames(table, names, expiryOf(table.clock.now(), context));
  const isNews = gap.status === 'open' && before?.gap.status !== 'open';
  const notifyAt = dueAt(table.clock.now(), isNews ? URGENCY.high : urgencyOf(before ?? {}));
  return saveAlertable(table, gapKey(id), { gap, notifyAt }, resolvedAt, before, context);
}

function saveAlertable(
  table: Table,
  key: Key,
  attributes: { notifyAt: number; [name: string]: unknown },
  resolvedAt: string | undefined,
  before: AlertableItem | undefined,
  context: WriteContext,
): Promise<boolean> {
  const { sweepDueAt } = context;
  return updateItem(
    table,
    key,
    {
      ...attributes,
      revision: (before?.revision ?? 0) + 1,
      sweepDueAt,
      due: DUE,
      expiresAt: resolvedAt ? expiryOf(Date.parse(resolvedAt), context) : undefined,
    },
    before
      ? {
          expression: '#revision = :read AND #sweepDueAt <= :sweep',
          values: { ':read': before.revision, ':sweep': sweepDueAt },
        }
      : { expression: 'attribute_not_exists(#pk)' },
  );
}
