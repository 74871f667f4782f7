import { DynamoDBDocumentClient } from '@aws-sdk/lib-dynamodb';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import pLimit from 'p-limit';
import { toCallError } from '../../shared/aws/classify.js';
import type { Clock } from '../../shared/model/time.js';
import { INDEXES, PARTITION_KEY, SORT_KEY } from '../../shared/store/layout.js';
import type { Table } from '../../shared/store/table.js';
import { openEngine } from './quick-dynalite.js';

const WHOLE_TABLE = '';

const ACTIONS = {
  BatchGetCommand: 'batchGetItem',
  GetCommand: 'getItem',
  PutCommand: 'putItem',
  UpdateCommand: 'updateItem',
  DeleteCommand: 'deleteItem',
  QueryCommand: 'query',
  ScanCommand: 'scan',
};

const keySchema = (...names: string[]) =>
  names.map((AttributeName, index) => ({ AttributeName, KeyType: index ? 'RANGE' : 'HASH' }));

export const DESCRIPTION = {
  TableName: 'rollcall',
  TableStatus: 'ACTIVE',
  KeySchema: keySchema(PARTITION_KEY, SORT_KEY),
  AttributeDefinitions: [
    ...[PARTITION_KEY, SORT_KEY, ...Object.values(INDEXES).map((index) => index.partitionKey)].map((name) => ({
      name,
      type: 'S',
    })),
    ...Object.values(INDEXES).map((index) => index.sortKey),
  ].map(({ name, type }) => ({ AttributeName: name, AttributeType: type })),
  GlobalSecondaryIndexes: Object.values(INDEXES).map(({ name, partitionKey, sortKey, projects }) => ({
    IndexName: name,
    KeySchema: keySchema(partitionKey, sortKey.name),
    Projection: { ProjectionType: 'INCLUDE', NonKeyAttributes: projects },
  })),
};

/** dynalite holds a binary attribute as base64. The product has them only at an item's top level. */
const withBinaries = (item: object, convert: (value) => unknown) =>
  Object.fromEntries(Object.entries(item).map(([name, value]) => [name, value.B ? { B: convert(value.B) } : value]));
const toWire = (item) =>
  withBinaries(marshall(item, { removeUndefinedValues: true }), (bytes) => Buffer.from(bytes).toString('base64'));
const fromWire = (item) => item && unmarshall(withBinaries(item, (text) => Buffer.from(text, 'base64')));

function actionOf(command: object): string {
  const action = ACTIONS[command.constructor.name];
  if (!action) throw new Error(`The quick table does not know ${command.constructor.name}.`);
  return action;
}

export const isRead = (command: object): boolean =>
  ['batchGetItem', 'getItem', 'query', 'scan'].includes(actionOf(command));

/** The same table, with every command going through `send`. It is a document client, as the SDK's paginators require. */
export const tableThrough = (table: Omit<Table, 'documents'>, send: (command) => Promise<unknown>): Table => ({
  ...table,
  documents: Object.assign(Object.create(DynamoDBDocumentClient.prototype), { send }),
});

/**
 * dynalite's engine, taking the document client's commands directly: the SDK and HTTP would be most of a test's cost.
 * The tests of the store and of the local pipeline use the embedded table, which has both.
 */
export function openQuickTable(clock: Clock): Table {
  const run = openEngine(DESCRIPTION);
  /** Each partition's answers since it was last written to. Those of indexes and scans last until any write. */
  const answers = new Map<string, Map<string, object>>();

  async function ask(command) {
    const input = { ...command.input };
    for (const key of ['Key', 'Item', 'ExclusiveStartKey', 'ExpressionAttributeValues'])
      input[key] &&= toWire(input[key]);
    const batch = input.RequestItems?.[DESCRIPTION.TableName];
    if (batch) input.RequestItems = { [DESCRIPTION.TableName]: { ...batch, Keys: batch.Keys.map(toWire) } };
    try {
      return await run(actionOf(command), input);
    } catch (error) {
      if (!error.body) throw error;
      const name = error.body.__type.split('#').at(-1);
      throw toCallError(`dynamodb:${actionOf(command)}`, Object.assign(new Error(error.body.message), { name }));
    }
  }

  async function answerOf(command) {
    const { Key, Item, IndexName, ExpressionAttributeValues: values } = command.input;
    const partition = (Key ?? Item)?.pk ?? (IndexName ? undefined : values?.[':pk']) ?? WHOLE_TABLE;
    if (!isRead(command)) {
      answers.delete(partition);
      answers.delete(WHOLE_TABLE);
      return ask(command);
    }
    const request = JSON.stringify(command.input);
    const known = answers.get(partition) ?? new Map();
    if (!known.has(request)) answers.set(partition, known.set(request, await ask(command)));
    return known.get(request);
  }

  // One command at a time, so that no answer is kept from before a write.
  const inTurn = pLimit(1);
  return tableThrough({ name: DESCRIPTION.TableName, clock }, async (command) => {
    const answer = await inTurn(answerOf, command);
    return {
      ...answer,
      Item: fromWire(answer.Item),
      Items: answer.Items?.map(fromWire),
      Responses: answer.Responses && { [DESCRIPTION.TableName]: answer.Responses[DESCRIPTION.TableName].map(fromWire) },
      LastEvaluatedKey: fromWire(answer.LastEvaluatedKey),
    };
  });
}
