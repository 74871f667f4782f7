import { paginateQuery } from '@aws-sdk/lib-dynamodb';
import { collect } from '../aws/pages.js';
import { type AlertSubject, isAboutGap } from '../model/alert.js';
import type { NotificationLogEntry } from '../model/incident.js';
import { type AlertableItem, type FindingItem, findingKey, type GapItem, gapKey } from './findings.js';
import { DUE, INDEXES, type Key, RISKS_DUE } from './layout.js';
import { unpackFinding } from './packed-finding.js';
import { getItem, getSomeItems, type Table } from './table.js';
import { updateItem } from './update.js';

export interface DueKey extends Key {
  notifyAt: number;
}

export const keyOfSubject = (subject: AlertSubject): Key =>
  isAboutGap(subject) ? gapKey(subject.id) : findingKey(subject.id);

/** What audit has changed since notify last looked, newest first. The index lags, so read each item again. */
export const listDue = async (table: Table): Promise<DueKey[]> =>
  (await Promise.all([DUE, RISKS_DUE].map((due) => listDueAs(table, due)))).flat();

const listDueAs = (table: Table, due: string): Promise<DueKey[]> =>
  collect(
    paginateQuery(
      { client: table.documents },
      {
        TableName: table.name,
        IndexName: INDEXES.due.name,
        KeyConditionExpression: 'due = :due AND notifyAt <= :now',
        ExpressionAttributeValues: { ':due': due, ':now': table.clock.now() },
        ScanIndexForward: false,
      },
    ),
    (page) => page.Items as DueKey[] | undefined,
  );

function alertableOf(item: FindingItem | GapItem) {
  const source = 'finding' in item ? unpackFinding(item.finding) : item.gap;
  return { source, revision: item.revision, logEntry: item.alert as NotificationLogEntry | undefined };
}

export type Alertable = ReturnType<typeof alertableOf>;

export async function getAlertable(table: Table, { pk, sk }: Key): Promise<Alertable | undefined> {
  const item = await getItem<FindingItem | GapItem>(table, { pk, sk });
  return item && alertableOf(item);
}

/** By `pk`. One that is missing may still exist. */
export const getAlertables = async (table: Table, keys: readonly Key[]): Promise<Map<string, Alertable>> =>
  new Map((await getSomeItems<FindingItem | GapItem>(table, keys)).map((item) => [item.pk, alertableOf(item)]));

/** Records that notify has handled a revision. If audit has written a newer one, the item stays due. */
export async function recordAlert(
  table: Table,
  item: Key & Pick<AlertableItem, 'revision'>,
  alert: NotificationLogEntry | undefined,
): Promise<void> {
  const current = await updateItem(
    table,
    item,
    { alert, due: undefined, notifyAt: undefined },
    { expression: '#revision = :read', values: { ':read': item.revision } },
  );
  if (!current) await updateItem(table, item, { alert }, { expression: 'attribute_exists(#pk)' });
}
