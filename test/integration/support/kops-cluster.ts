import { aNodeObject, kubeconfigFor, startApiServer } from './api-server.js';
import { addNetwork, launchInstance } from './eks-cluster.js';

/** An hour-old instance with kops's tags, in a network of its own. */
export async function addKopsInstance(testbed, account, name) {
  const tags = { KubernetesCluster: name, 'kops.k8s.io/instancegroup': 'nodes', 'k8s.io/role/node': '1' };
  return launchInstance(testbed, account, await addNetwork(account), { tags, ageMinutes: 60 });
}

/** A self-run cluster with one node. `kubeconfig` is its administrator's. */
export async function addKopsCluster(testbed, account, name) {
  const server = await startApiServer(testbed.lifetime);
  const { id: instanceId, dnsName } = await addKopsInstance(testbed, account, name);
  const { gitVersion: kubeletVersion } = JSON.parse((await server.call('GET', '/version')).body);
  await server.call('POST', '/api/v1/nodes', { body: aNodeObject({ name: dnsName, instanceId, kubeletVersion }) });
  return { name, server, kubeconfig: kubeconfigFor(name, server.entries.cluster, server.entries.adminUser) };
}
