import { DescribeInstancesCommand, EC2Client, type Filter, type Tag } from '@aws-sdk/client-ec2';
import type { AwsSession } from '../aws/session.js';
import { CallError } from '../model/errors.js';
import type { Cluster } from '../model/fleet.js';
import { openReader } from './reader.js';
import type { KubeTransport } from './transport.js';

const SAMPLE_SIZE = 50;

interface RawNode {
  spec?: { providerID?: string };
  status?: { addresses?: { type?: string; address?: string }[] };
}

/** Ends the list at its first page. */
const firstPageOf =
  (transport: KubeTransport): KubeTransport =>
  async (path) => {
    const response = await transport(
      path.replace(/limit=(\d+)/, (_, limit) => `limit=${Math.min(limit, SAMPLE_SIZE)}`),
    );
    return { ...response, body: response.body.replace(/"continue":\s*"[^"]*"/, '"continue":""') };
  };

function filterFor(nodes: RawNode[]): Filter {
  const ids = nodes.flatMap((node) => /^(?:aws:.*\/)?(i-[0-9a-f]+)$/.exec(node.spec?.providerID ?? '')?.[1] ?? []);
  if (ids.length > 0) return { Name: 'instance-id', Values: ids.slice(0, SAMPLE_SIZE) };
  const addresses = nodes
    .filter((node) => !/^[a-z-]+:\/\//.test(node.spec?.providerID ?? ''))
    .flatMap((node) => node.status?.addresses?.find(({ type }) => type === 'InternalIP')?.address ?? []);
  return { Name: 'private-ip-address', Values: addresses.slice(0, SAMPLE_SIZE) };
}

const namesCluster = ({ Key = '', Value }: Tag, name: string) =>
  Key.endsWith(`/cluster/${name}`) || (/cluster/i.test(Key) && Value === name);

/**
 * Whose Nodes an API server has. Names are unique only within a scope, and taking one `prod` for another would report
 * every instance as missing, so EC2 is asked whether any of a few Nodes is an instance of this cluster.
 */
export async function whoseNodes(
  transport: KubeTransport,
  cluster: Cluster,
  aws: AwsSession,
): Promise<'ours' | 'others' | 'none'> {
  const nodes = await openReader(firstPageOf(transport), aws).list('nodes', (node: RawNode) => node);
  if (nodes.length === 0) return 'none';
  const filter = filterFor(nodes);
  if (!filter.Values?.length) return 'others';
  const { Reservations = [] } = await aws
    .client('ec2', EC2Client)
    .send(new DescribeInstancesCommand({ Filters: [filter], IncludeManagedResources: true }))
    .catch((error: CallError) => {
      // EC2's refusal must not pass for the cluster's.
      throw new CallError(error.call, error.kind === 'skipped' ? 'skipped' : 'error', error.message, error.code);
    });
  const tags = Reservations.flatMap(({ Instances = [] }) => Instances.flatMap(({ Tags = [] }) => Tags));
  return tags.some((tag) => namesCluster(tag, cluster.name)) ? 'ours' : 'others';
}
