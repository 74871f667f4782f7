import { paginateQuery } from '@aws-sdk/lib-dynamodb';
import { collect } from '../aws/pages.js';
import type { Subject } from '../model/alert.js';
import type { AlertRecord } from '../model/incident.js';
import { GAP_KIND } from '../model/silence.js';
import { type AlertableItem, type FindingItem, findingKey, type GapItem, gapKey } from './findings.js';
import { DUE, INDEXES, type Key } from './layout.js';
import { getItem, type Table } from './table.js';
import { updateItem } from './update.js';

export interface DueKey extends Key {
  notifyAt: number;
}

export const keyOfSubject = ({ id, kind }: Subject): Key => (kind === GAP_KIND ? gapKey(id) : findingKey(id));

/** What audit has changed since notify last looked, newest first. The index lags, so read each item again. */
export const listDue = (table: Table): Promise<DueKey[]> =>
  collect(
    paginateQuery(
      { client: table.documents },
      {
        TableName: table.name,
        IndexName: INDEXES.due.name,
        KeyConditionExpression: 'due = :due AND notifyAt <= :now',
        ExpressionAttributeValues: { ':due': DUE, ':now': table.clock.now() },
        ScanIndexForward: false,
      },
    ),
    (page) => page.Items as DueKey[] | undefined,
  );

export async function getAlertable(table: Table, { pk, sk }: Key) {
  const item = await getItem<FindingItem | GapItem>(table, { pk, sk });
  if (!item) return undefined;
  const source = 'finding' in item ? item.finding : item.gap;
  return { source, revision: item.revision, record: item.alert as AlertRecord | undefined };
}

/** Notes what was made of a revision. If audit has written another since, the item stays due. */
export async function recordAlert(
  table: Table,
  item: Key & Pick<AlertableItem, 'revision'>,
  alert: AlertRecord | undefined,
): Promise<void> {
  const current = await updateItem(
    table,
    item,
    { alert, due: undefined, notifyAt: undefined },
    { expression: '#revision = :read', values: { ':read': item.revision } },
  );
  if (!current) await updateItem(table, item, { alert }, { expression: 'attribute_exists(#pk)' });
}
