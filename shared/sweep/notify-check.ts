import type { Subscription } from '../aws/sns.js';
import { completeRouteOf, type PlannedSubscription, routesOf, subscriptionsOf } from '../config/alert-settings.js';
import type { Check } from '../model/check.js';
import { attempt } from '../model/reading.js';
import { testAlert } from '../render/summary-alert.js';
import { topicMessageOf } from '../render/topic-message.js';
import { fixOf } from '../text/fix.js';
import { sh } from '../text/shell.js';
import { count } from '../text/words.js';
import { type NotifyPorts, PUBLISH_GAP_MS } from './notify-run.js';

export interface Topic {
  arn: string;
  listSubscriptions(): Promise<Subscription[]>;
}

function checkSubscription(planned: PlannedSubscription, existing: readonly Subscription[], topicArn: string): Check {
  const email = planned.protocol === 'email' ? planned.address : undefined;
  const subject = email ? `Email to ${email}` : 'Queue for Slack and PagerDuty';
  const found = existing.filter(
    ({ protocol, endpoint }) =>
      protocol === planned.protocol &&
      (email ? endpoint.toLowerCase() === email.toLowerCase() : /Deliveries/.test(endpoint)),
  );
  if (found.some(({ confirmed }) => confirmed)) return { subject, status: 'ok', detail: 'Subscribed to the topic.' };

  const attributes = JSON.stringify({
    FilterPolicy: JSON.stringify(planned.filterPolicy),
    ...(!email && { RawMessageDelivery: 'true' }),
  });
  const region = topicArn.split(':')[3] ?? '';
  const run = sh`aws sns subscribe --region ${region} --topic-arn ${topicArn} --protocol ${planned.protocol} --notification-endpoint ${email ?? 'QUEUE_ARN'} --attributes ${attributes}`;
  if (found.length) {
    const fix = fixOf('Follow the link in the email from AWS Notifications. To have it sent again:', { run });
    return { subject, status: 'problem', detail: 'The subscription is not confirmed, so it gets nothing.', fix };
  }
  const how = email ? 'Subscribe it again, then confirm by email:' : "Subscribe the stack's Deliveries queue again:";
  return { subject, status: 'problem', detail: 'It is not subscribed to the topic.', fix: fixOf(how, { run }) };
}

async function checkTopic({ settings }: NotifyPorts, topic: Topic): Promise<Check[]> {
  const subject = 'Alert topic';
  const listing = await attempt('sns:ListSubscriptionsByTopic', () => topic.listSubscriptions());
  if (!listing.ok)
    return [{ subject, status: 'problem', detail: `Could not list its subscriptions: ${listing.reason}` }];
  const planned = subscriptionsOf(settings.alerts);
  if (planned.length) return planned.map((each) => checkSubscription(each, listing.value, topic.arn));

  const outside = listing.value.filter(({ confirmed }) => confirmed).length;
  if (outside || settings.alerts.shadow)
    return [{ subject, status: 'ok', detail: `It has ${count(outside, 'subscriber')}.` }];
  const fix = 'Set alerts.email, alerts.slackWebhookSecret or alerts.pagerDutyKeySecret, and deploy again.';
  return [{ subject, status: 'problem', detail: 'Nothing is subscribed, so alerts reach nobody.', fix }];
}

async function sendTests({ settings, table, publish }: NotifyPorts): Promise<Check[]> {
  const checks: Check[] = [];
  for (const route of routesOf(settings.alerts)) {
    const complete = route.name === completeRouteOf(settings.alerts);
    const message = topicMessageOf(testAlert(route, table.clock.now()), { complete });
    const result = await attempt('sns:Publish', () => publish(message));
    checks.push({
      subject: `Test alert on route ${route.name}`,
      status: result.ok ? 'ok' : 'problem',
      detail: result.ok ? 'Published. See that it arrives.' : `Could not publish: ${result.reason}`,
    });
    await table.clock.sleep(PUBLISH_GAP_MS);
  }
  return checks;
}

/** Notify's part of `rollcall doctor`. A test is sent in shadow mode too, since someone asked for it. */
export async function checkNotify(ports: NotifyPorts, topic: Topic | undefined, sendTest: boolean): Promise<Check[]> {
  const shadow: Check = {
    subject: 'Shadow mode',
    status: 'ok',
    detail: 'On: findings are stored, and no alert is sent.',
  };
  return [
    ...(ports.settings.alerts.shadow ? [shadow] : []),
    ...(topic ? await checkTopic(ports, topic) : []),
    ...(sendTest ? await sendTests(ports) : []),
  ];
}
