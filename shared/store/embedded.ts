/// <reference path="./dynalite.d.ts" />
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import {
  CreateTableCommand,
  DescribeTableCommand,
  DynamoDBClient,
  type KeySchemaElement,
} from '@aws-sdk/client-dynamodb';
import dynalite from 'dynalite';
import { type AwsEnvironment, openSession } from '../aws/session.js';
import type { Clock } from '../model/time.js';
import { INDEXES, type IndexLayout, PARTITION_KEY, SORT_KEY } from './layout.js';
import { openTable, type Table } from './table.js';

export interface EmbeddedTable extends Table {
  /** For opening more clients on the same table. */
  environment: AwsEnvironment;
  stop(): Promise<void>;
}

const NAME = 'rollcall';

const keySchema = (hash: string, range: string): KeySchemaElement[] => [
  { AttributeName: hash, KeyType: 'HASH' },
  { AttributeName: range, KeyType: 'RANGE' },
];

/** An empty table in memory, served by dynalite on loopback. */
export async function startEmbeddedTable(clock: Clock): Promise<EmbeddedTable> {
  const server = dynalite({ createTableMs: 0 }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const environment: AwsEnvironment = {
    clock,
    credentials: async () => ({ accessKeyId: 'embedded', secretAccessKey: 'embedded' }),
    configure: () => ({ endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }),
  };
  const aws = openSession(environment, { region: 'us-east-1' });

  const indexes: IndexLayout[] = Object.values(INDEXES);
  const types = new Map<string, 'S' | 'N'>([
    [PARTITION_KEY, 'S'],
    [SORT_KEY, 'S'],
  ]);
  for (const { partitionKey, sortKey } of indexes) types.set(partitionKey, 'S').set(sortKey.name, sortKey.type);
  await aws.client('dynamodb', DynamoDBClient).send(
    new CreateTableCommand({
      TableName: NAME,
      BillingMode: 'PAY_PER_REQUEST',
      KeySchema: keySchema(PARTITION_KEY, SORT_KEY),
      AttributeDefinitions: [...types].map(([AttributeName, AttributeType]) => ({ AttributeName, AttributeType })),
      GlobalSecondaryIndexes: indexes.map(({ name, partitionKey, sortKey, projects }) => ({
        IndexName: name,
        KeySchema: keySchema(partitionKey, sortKey.name),
        Projection: projects.length
          ? { ProjectionType: 'INCLUDE', NonKeyAttributes: [...projects] }
          : { ProjectionType: 'KEYS_ONLY' },
      })),
    }),
  );

  const client = aws.client('dynamodb', DynamoDBClient);
  while ((await client.send(new DescribeTableCommand({ TableName: NAME }))).Table?.TableStatus !== 'ACTIVE');

  return {
    ...openTable(aws, NAME),
    environment,
    stop: () =>
      new Promise((done) => {
        server.close(() => done());
        server.closeAllConnections();
      }),
  };
}
