// From schedule to alert: the stack as the CDK CLI deploys it, and its synthesised bundles over HTTP.
// The tests are one story, and run in order.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { DynamoDBClient, ScanCommand } from '@aws-sdk/client-dynamodb';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SNSClient, SubscribeCommand } from '@aws-sdk/client-sns';
import { CreateQueueCommand, SQSClient } from '@aws-sdk/client-sqs';
import { afterAll, expect, it } from 'vitest';
import { permissionsOf } from '../../infra/permissions/actions.js';
import { EACH_ALERT_ONCE } from '../../shared/config/alert-settings.js';
import { rbacManifest } from '../../shared/kubernetes/rbac.js';
import { alertSchema } from '../../shared/model/alert.js';
import { listen } from '../support/loopback.js';
import { deploy, receive } from './support/deployment.js';
import { addEksCluster } from './support/eks-cluster.js';
import { addKopsCluster } from './support/kops-cluster.js';
import { aLifetime } from './support/processes.js';
import { REGION, startTestbed } from './support/testbed.js';

const SWEEP = { afterMinutes: 5 };

const lifetime = aLifetime();
afterAll(lifetime.stop);
const testbed = await startTestbed(lifetime, { managedPolicies: true });
const [home, member] = [await testbed.account(), await testbed.account('111122223333')];

const shop = await addEksCluster(testbed, member, { name: 'shop' });
shop.admit({ principalArn: `arn:aws:iam::${member.id}:role/RollcallMember`, kubernetesGroups: ['rollcall'] });
await shop.server.apply(rbacManifest());
await shop.register(await shop.launch());
const legacy = await addKopsCluster(testbed, home, 'legacy.corp.test');

const slack = { posts: [], statuses: [] };
const slackStandIn = createServer(async (request, response) => {
  slack.posts.push(await json(request));
  const [status, headers, body] =
    slack.statuses.shift() === 429 ? [429, { 'retry-after': '1' }, 'rate_limited'] : [200, {}, 'ok'];
  response.writeHead(status, headers).end(body);
});
const webhook = `http://127.0.0.1:${(await lifetime.keep(listen(slackStandIn))).port}/services/T0/B0/s3cretPath`;
for (const [Name, SecretString] of Object.entries({ slack: webhook, legacy: legacy.kubeconfig }))
  await home.send(SecretsManagerClient, new CreateSecretCommand({ Name, SecretString }));

const stack = await deploy(
  testbed,
  home,
  `accounts: [${home.id}, { id: ${member.id}, name: production }]
kubeconfigs: [{ cluster: ${legacy.name}, secret: legacy }]
alerts: { slackWebhookSecret: slack }`,
);

await home.send(SQSClient, new CreateQueueCommand({ QueueName: 'subscriber' }));
const subscriber = `arn:aws:sqs:${REGION}:${home.id}:subscriber`;
await home.send(
  SNSClient,
  new SubscribeCommand({
    TopicArn: stack.alertTopicArn,
    Protocol: 'sqs',
    Endpoint: subscriber,
    Attributes: { FilterPolicy: JSON.stringify(EACH_ALERT_ONCE), RawMessageDelivery: 'true' },
  }),
);

/** The alerts that SNS has delivered since the last call. */
async function newAlerts() {
  const messages = await receive(home, subscriber);
  for (const message of messages) await message.done();
  return messages.map(({ Body }) => alertSchema.parse(JSON.parse(Body)));
}

const items = async () => (await home.send(DynamoDBClient, new ScanCommand({ TableName: stack.tableName }))).Items;
const findingItems = async () => (await items()).filter(({ pk }) => pk.S.startsWith('finding#'));
const ask = async (...args) => JSON.parse((await home.rollcall([...args, '--json'])).stdout);
let refused = { id: '', dnsName: '' };

it('the first sweep covers both accounts, and finds nothing', async () => {
  await stack.tick();
  expect(await ask('coverage')).toMatchObject([
    { account: member.id, accountName: 'production', cluster: 'shop', status: 'full', matched: 1 },
    { account: home.id, cluster: legacy.name, status: 'full', matched: 1 },
  ]);
  expect(await findingItems()).toEqual([]);
  await stack.tick(SWEEP);
  expect((await newAlerts()).filter(({ type }) => type !== 'summary')).toEqual([]);
  slack.posts.length = 0;
});

it('an instance that the API server refuses becomes an item in DynamoDB', async () => {
  refused = await shop.launch({ ageMinutes: 1 });
  expect((await shop.register(refused, { authenticatedAs: '' })).status).toBe(403);
  await shop.shipLogs();
  slack.statuses.push(429);
  await stack.tick(SWEEP);

  expect(await findingItems()).toMatchObject([{ status: { S: 'open' }, cluster: { S: 'shop' } }]);
  const [{ id }] = await ask('findings');
  expect(await ask('show', id)).toMatchObject({
    kind: 'never-registered',
    instances: [{ id: refused.id }],
    causes: [{ rule: 'name/empty-private-dns', confidence: 'confirmed' }],
    unchecked: [],
  });
});

it('SNS delivers one message about it', async () => {
  await stack.tick();
  expect(await newAlerts()).toMatchObject([
    {
      type: 'opened',
      findings: [{ cluster: 'shop', impact: { joined: 1, expected: 2 }, cause: { rule: 'name/empty-private-dns' } }],
    },
  ]);
});

it('Slack gets it through SQS, after answering 429 once', async () => {
  const [first, ...again] = slack.posts;
  expect(again).toEqual([first]);
  expect(JSON.stringify(first.blocks)).toMatch(/production.*shop|shop.*production/);
  expect(await receive(home, stack.deliveryDeadLettersArn)).toEqual([]);
});

it('the next sweeps are silent, and once it is seen twice the finding is not written again', async () => {
  const listings = () => testbed.aws.calls.filter(({ path }) => path === '/clusters').length;
  await stack.tick(SWEEP);
  const [seenTwice, listedBefore] = [await findingItems(), listings()];
  await stack.tick(SWEEP);
  expect(listings()).toBeGreaterThan(listedBefore);
  expect(await newAlerts()).toEqual([]);
  expect(slack.posts).toHaveLength(2);
  expect(await findingItems()).toEqual(seenTwice);
});

it('the finding resolves once the node joins, and that is said once', async () => {
  expect((await shop.register(refused)).status).toBe(201);
  for (const _ of [1, 2, 3]) await stack.tick(SWEEP);
  expect(await findingItems()).toMatchObject([{ status: { S: 'resolved' } }]);
  expect(await newAlerts()).toMatchObject([{ type: 'resolved', findings: [{ resolution: 'joined' }] }]);
  expect(slack.posts).toHaveLength(3);
});

it('no secret reached the table or a log', async () => {
  const kept = JSON.stringify(await items()) + Object.values(stack.functions).map((each) => each.log());
  expect(kept).toContain(refused.id);
  for (const secret of ['s3cretPath', 'k8s-aws-v1.', legacy.server.entries.adminUser['client-key-data']])
    expect(kept).not.toContain(secret);
});

it("each call by a deployed role was one that the role's policy grants", () => {
  const made = testbed.aws.calls.flatMap(({ by = '', service, action }) => {
    const role = /Rollcall(Member|Audit|Dispatch|Notify|Deliver|Api)/.exec(by)?.[1].toLowerCase();
    return role && action ? [{ role, action: `${service}:${action.replace(/Batch$/, '')}` }] : [];
  });
  expect(new Set(made.map(({ role }) => role)).size).toBe(6);
  expect(
    made.filter(({ role, action }) => !permissionsOf(role).some(({ actions }) => actions.includes(action))),
  ).toEqual([]);
});
