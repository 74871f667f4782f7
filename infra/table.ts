import { RemovalPolicy } from 'aws-cdk-lib';
import {
  AttributeType,
  BillingMode,
  type ITable,
  ProjectionType,
  Table,
  TableEncryption,
} from 'aws-cdk-lib/aws-dynamodb';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { Construct } from 'constructs';
import { INDEXES, type IndexLayout, PARTITION_KEY, SORT_KEY, TTL_ATTRIBUTE } from '../shared/store/layout.js';

const TYPES = { S: AttributeType.STRING, N: AttributeType.NUMBER };

/** It outlives the stack. Its name is generated, so that one left behind never blocks a new installation. */
export function createTable(scope: Construct, key: IKey | undefined): ITable {
  const table = new Table(scope, 'Table', {
    partitionKey: { name: PARTITION_KEY, type: TYPES.S },
    sortKey: { name: SORT_KEY, type: TYPES.S },
    billingMode: BillingMode.PAY_PER_REQUEST,
    timeToLiveAttribute: TTL_ATTRIBUTE,
    pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
    // Unless the first deployment rolls back, when it is still empty.
    removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    ...(key && { encryption: TableEncryption.CUSTOMER_MANAGED, encryptionKey: key }),
  });
  for (const { name, partitionKey, sortKey, projects } of Object.values<IndexLayout>(INDEXES)) {
    table.addGlobalSecondaryIndex({
      indexName: name,
      partitionKey: { name: partitionKey, type: TYPES.S },
      sortKey: { name: sortKey.name, type: TYPES[sortKey.type] },
      ...(projects.length > 0
        ? { projectionType: ProjectionType.INCLUDE, nonKeyAttributes: [...projects] }
        : { projectionType: ProjectionType.KEYS_ONLY }),
    });
  }
  return table;
}
