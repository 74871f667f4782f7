import { QueryCommand } from '@aws-sdk/lib-dynamodb';
import { SECOND_MS } from '../../shared/model/time.js';
import { FleetBuilder } from '../../shared/replay/builder/fleet.js';
import { padInstance } from './real-size.js';
import { addCluster } from './reference-fleet.js';
import { startStepped } from './stepped.js';

const INSTANCES = 500;

/** 500 instances of one group fail at once, in an account too busy for one page of write events. Watched for an hour. */
export async function storm() {
  const fleet = new FleetBuilder();
  const region = fleet.account().region();
  const workers = addCluster(region, 1);
  const stepped = await startStepped(fleet);
  await stepped.run(3);
  const summaries = stepped.messages.length;
  workers.cluster.unmap(workers.template.role);
  for (let i = 0; i < INSTANCES; i++) {
    const { id } = padInstance(workers.launch()).boot();
    region.called({
      action: 'ec2:CreateFleet',
      role: region.role('karpenter'),
      session: 'controller',
      parameters: { instanceId: id },
    });
  }
  await stepped.run(60);

  const { Items: open } = await stepped.table.documents.send(
    new QueryCommand({
      TableName: stepped.table.name,
      IndexName: 'status',
      KeyConditionExpression: '#status = :open',
      ExpressionAttributeNames: { '#status': 'status' },
      ExpressionAttributeValues: { ':open': 'open' },
    }),
  );
  await stepped.stop();
  const lookups = stepped.invocations.map(({ requests }) =>
    requests.filter(({ call }) => call.startsWith('cloudtrail:')),
  );
  const inASecond = lookups.flatMap((own) =>
    own.map(
      ({ at, region: name }) =>
        own.filter((other) => other.region === name && other.at >= at && other.at < at + SECOND_MS).length,
    ),
  );
  return [
    ['Findings', `${open.length}, of ${open.map(({ listed }) => listed.instanceCount)} instances`],
    ['Messages in the hour', stepped.messages.length - summaries],
    ['Most CloudTrail requests in a sweep', Math.max(...lookups.map((own) => own.length))],
    ['Most in one second in one scope', Math.max(...inASecond)],
  ];
}
