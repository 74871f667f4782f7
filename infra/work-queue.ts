import { Aws, Duration } from 'aws-cdk-lib';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';

/** Beyond the reader's timeout. The usual six timeouts would hold a crashed scope back for too long. */
const VISIBILITY_MARGIN_SECONDS = 30;

export interface WorkQueueProps {
  readerTimeoutSeconds: number;
  maxReceiveCount: number;
  fifo?: true;
  /** Without one, SSE-SQS. */
  key?: IKey;
}

/** A queue that a function reads, and its dead letters. */
export class WorkQueue extends Construct {
  readonly queue: Queue;
  readonly deadLetters: Queue;

  constructor(scope: Construct, id: string, { readerTimeoutSeconds, maxReceiveCount, fifo, key }: WorkQueueProps) {
    super(scope, id);
    const common = {
      fifo,
      enforceSSL: true,
      ...(key ? { encryptionMasterKey: key } : { encryption: QueueEncryption.SQS_MANAGED }),
    };
    // Plain names, for whoever has to find a dead letter at night.
    const named = (suffix: string) => `${Aws.STACK_NAME}-${id.toLowerCase()}${suffix}${fifo ? '.fifo' : ''}`;
    this.deadLetters = new Queue(this, 'DeadLetters', {
      ...common,
      queueName: named('-dead'),
      retentionPeriod: Duration.days(14),
    });
    this.queue = new Queue(this, 'Queue', {
      ...common,
      queueName: named(''),
      visibilityTimeout: Duration.seconds(readerTimeoutSeconds + VISIBILITY_MARGIN_SECONDS),
      deadLetterQueue: { queue: this.deadLetters, maxReceiveCount },
    });
  }
}
