import { expect, it } from 'vitest';
import { startNotify } from '../support/alerts.js';

const arn = 'arn:aws-cn:sns:cn-north-1:111122223333:alerts';
const topicWith = (...subscriptions) => ({ topic: { arn, listSubscriptions: async () => subscriptions } });
const check = (bench, sendTest = false) => bench.invoke({ check: { sendTest } });

it('tells confirmed, pending and missing subscriptions apart', async () => {
  const bench = await startNotify(
    { email: ['a@example.com', 'b@example.com', 'c@example.com'], slackWebhookSecret: 'slack' },
    topicWith(
      { protocol: 'email', endpoint: 'a@example.com', confirmed: true },
      { protocol: 'email', endpoint: 'b@example.com', confirmed: false },
      { protocol: 'sqs', endpoint: 'arn:aws-cn:sqs:cn-north-1:111122223333:someone-elses', confirmed: true },
    ),
  );
  const checks = await check(bench);
  expect(checks.map(({ detail }) => detail)).toEqual([
    'Subscribed to the topic.',
    'The subscription is not confirmed, so it gets nothing.',
    'It is not subscribed to the topic.',
    'It is not subscribed to the topic.',
  ]);
  expect(checks[2].fix).toContain(`--region cn-north-1 --topic-arn ${arn} --protocol email --notification-endpoint c@`);
  expect(bench.sent).toEqual([]);
});

it.each([
  ['nobody is subscribed', topicWith(), 'problem'],
  ['only an outsider is', topicWith({ protocol: 'https', endpoint: 'https://example.com', confirmed: true }), 'ok'],
  ['the list is denied', { topic: { arn, listSubscriptions: () => Promise.reject(new Error('Denied')) } }, 'problem'],
])('when %s', async (_, ports, status) => {
  expect(await check(await startNotify({}, ports))).toMatchObject([{ status }]);
});

it('sends one test down every route, and names the route that failed', async () => {
  const bench = await startNotify({ routes: ['a', 'b'].map((name) => ({ name, match: { clusters: [name] } })) });
  bench.beforePublish = async ({ attributes }) => {
    if (attributes.route === 'a') throw new Error('Throttled');
  };
  expect((await check(bench, true)).map(({ status }) => status)).toEqual(['ok', 'problem', 'ok']);
  expect(bench.sent.map(({ type, route }) => `${type} ${route}`)).toEqual(['test default', 'test b']);
});
