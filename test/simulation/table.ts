import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { marshall, unmarshall } from '@aws-sdk/util-dynamodb';
import { toCallError } from '../../shared/aws/classify.js';
import { INDEXES, PARTITION_KEY, SORT_KEY } from '../../shared/store/layout.js';

const require = createRequire(import.meta.url);
const { checkTypes, checkValidations } = require('dynalite/validations');

const ACTIONS = {
  GetCommand: 'getItem',
  PutCommand: 'putItem',
  UpdateCommand: 'updateItem',
  DeleteCommand: 'deleteItem',
  QueryCommand: 'query',
};
const DYNALITE = Object.fromEntries(
  Object.values(ACTIONS).map((name) => [
    name,
    { run: promisify(require(`dynalite/actions/${name}`)), ...require(`dynalite/validations/${name}`) },
  ]),
);

const keySchema = (...names: string[]) =>
  names.map((AttributeName, index) => ({ AttributeName, KeyType: index ? 'RANGE' : 'HASH' }));

const DESCRIPTION = {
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

export function actionOf(command: object): string {
  const action = ACTIONS[command.constructor.name];
  if (!action) throw new Error(`The simulation's table does not know ${command.constructor.name}.`);
  return action;
}

export const isRead = (command: object): boolean => ['getItem', 'query'].includes(actionOf(command));

/** dynalite's engine, taking the document client's commands directly. The SDK and HTTP would be most of a seed's cost. */
export function openQuickTable() {
  const store = require('dynalite/db').create();
  store.getTable = (...args) => args.at(-1)(null, DESCRIPTION);
  /** Each partition's answers since it was last written to. */
  const answers = new Map<string, Map<string, object>>();

  async function ask(command) {
    const { run, types, custom } = DYNALITE[actionOf(command)];
    const input = { ...command.input };
    for (const key of ['Key', 'Item', 'ExclusiveStartKey', 'ExpressionAttributeValues'])
      input[key] &&= toWire(input[key]);
    try {
      const checked = checkTypes(input, types);
      checkValidations(checked, types, custom, store);
      return await run(store, checked);
    } catch (error) {
      if (!error.body) throw error;
      const name = error.body.__type.split('#').at(-1);
      throw toCallError(`dynamodb:${actionOf(command)}`, Object.assign(new Error(error.body.message), { name }));
    }
  }

  async function send(command) {
    const { Key, Item, ExpressionAttributeValues: values } = command.input;
    const partition = (Key ?? Item)?.pk ?? values?.[':pk'];
    const request = isRead(command) && partition ? JSON.stringify(command.input) : undefined;
    const known = answers.get(partition) ?? new Map();
    const answer = known.get(request) ?? (await ask(command));
    if (request) answers.set(partition, known.set(request, answer));
    else answers.delete(partition);
    return {
      Item: fromWire(answer.Item),
      Items: answer.Items?.map(fromWire),
      LastEvaluatedKey: fromWire(answer.LastEvaluatedKey),
    };
  }

  return { name: DESCRIPTION.TableName, send };
}
