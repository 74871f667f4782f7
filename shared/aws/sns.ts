import {
  PublishCommand,
  type PublishCommandInput,
  paginateListSubscriptionsByTopic,
  SNSClient,
} from '@aws-sdk/client-sns';
import type { TopicMessage } from '../model/alert.js';
import { collect } from './pages.js';
import type { AwsSession } from './session.js';

export interface Subscription {
  protocol: string;
  endpoint: string;
  confirmed: boolean;
}

/** Email gets the text, and every other protocol the JSON. */
export const publishInputOf = ({ subject, text, json, attributes }: TopicMessage): PublishCommandInput => ({
  Subject: subject,
  MessageStructure: 'json',
  Message: JSON.stringify({ default: json, email: text }),
  MessageAttributes: Object.fromEntries(
    Object.entries(attributes).map(([name, value]) => [
      name,
      typeof value === 'string'
        ? { DataType: 'String', StringValue: value }
        : { DataType: 'String.Array', StringValue: JSON.stringify(value) },
    ]),
  ),
});

export async function publishTo(aws: AwsSession, topicArn: string, message: TopicMessage): Promise<void> {
  await aws.client('sns', SNSClient).send(new PublishCommand({ TopicArn: topicArn, ...publishInputOf(message) }));
}

export const listSubscriptions = (aws: AwsSession, topicArn: string): Promise<Subscription[]> =>
  collect(paginateListSubscriptionsByTopic({ client: aws.client('sns', SNSClient) }, { TopicArn: topicArn }), (page) =>
    // One that was unsubscribed stays listed for a while.
    page.Subscriptions?.filter(({ SubscriptionArn }) => SubscriptionArn !== 'Deleted').map(
      ({ Protocol = '', Endpoint = '', SubscriptionArn = '' }) => ({
        protocol: Protocol,
        endpoint: Endpoint,
        confirmed: SubscriptionArn.startsWith('arn:'),
      }),
    ),
  );
