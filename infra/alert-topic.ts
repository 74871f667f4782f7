import { Alias, type IKey } from 'aws-cdk-lib/aws-kms';
import { SubscriptionFilter, Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription, SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { Construct } from 'constructs';
import { type AlertSettings, subscriptionsOf } from '../shared/config/alert-settings.js';
import type { WorkQueue } from './work-queue.js';

/** The topic that every alert goes through, with a filtered subscription for each address and for deliver. */
export function createAlertTopic(scope: Construct, alerts: AlertSettings, deliveries: WorkQueue, key?: IKey): Topic {
  const topic = new Topic(scope, 'Alerts', {
    displayName: 'Rollcall',
    enforceSSL: true,
    masterKey: key ?? Alias.fromAliasName(scope, 'SnsKey', 'alias/aws/sns'),
  });
  for (const planned of subscriptionsOf(alerts)) {
    const filterPolicy = { route: SubscriptionFilter.stringFilter({ allowlist: planned.filterPolicy.route }) };
    topic.addSubscription(
      planned.protocol === 'email'
        ? new EmailSubscription(planned.address, { filterPolicy })
        : new SqsSubscription(deliveries.queue, {
            filterPolicy,
            rawMessageDelivery: true,
            deadLetterQueue: deliveries.deadLetters,
          }),
    );
  }
  return topic;
}
