import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import type { AwsSession } from './session.js';

/** Puts a message in a dead-letter queue as it was, so that it can be redriven, with the reason beside it. */
export async function sendDeadLetter(aws: AwsSession, queueUrl: string, body: string, reason: string): Promise<void> {
  await aws.client('sqs', SQSClient, { useQueueUrlAsEndpoint: false }).send(
    new SendMessageCommand({
      QueueUrl: queueUrl,
      MessageBody: body,
      MessageAttributes: { reason: { DataType: 'String', StringValue: reason } },
    }),
  );
}
