import { couldFrontApi, isInstance } from '../analysis/network/balancer.js';
import { atAddress, subnetOfAddress } from '../analysis/network/places.js';
import { awaitsCni, isLayerRefusal, isPullTimeout } from '../analysis/network/progress.js';
import { gatewayPrefixLists } from '../analysis/network/security-groups.js';
import { lastTimeout } from '../analysis/network/timed-out.js';
import { listTargetGroups, listTargets, readClientIpPreservation } from '../aws/load-balancers.js';
import { listInterfacesAt, listInterfacesById, listNatGateways, listRouteTables } from '../aws/vpc.js';
import { listVpcEndpoints } from '../aws/vpc-endpoints.js';
import { listNetworkAcls } from '../aws/vpc-firewalls.js';
import { CallError } from '../model/errors.js';
import type {
  AwaitedCni,
  NatGateway,
  NetworkAcl,
  NetworkInterface,
  PrefixLists,
  RouteTable,
  SecurityGroup,
  ServingTargetGroup,
  SilentHost,
  Subnet,
  VpcDns,
  VpcEndpoint,
} from '../model/network.js';
import { hasOwnAddress } from '../model/pods.js';
import { attempt, ifRead, type Reading, valueOrUndefined } from '../model/reading.js';
import type { SpecSuspect, SuspectPart } from '../model/suspect.js';
import type { TransitNetwork } from '../model/transit-gateway.js';
import type { Collectors, EvidenceSources } from './collector.js';
import { listsIn, readersOf, readPrefixLists, readTransitNetwork, routesBeyondEndpoints } from './transit.js';
import {
  readControlPlaneInterfaces,
  readSecurityGroups,
  readSubnets,
  readVpcDns,
  readVpcDnsBeforeLaunch,
  vpcList,
} from './vpc-lists.js';
import { readIdentity } from './workloads.js';

const forgotten = (what: string) =>
  new CallError('ec2:DescribeInstances', 'not-found', `EC2 no longer says which ${what} the instance was in.`);

/** A terminated instance has lost its VPC, which is then taken to be its cluster's. */
function vpcOf({ spec, cluster, members }: SpecSuspect): string {
  const vpcId = spec.vpcId ?? cluster.eks?.vpcId ?? members.find((member) => member.vpcId)?.vpcId;
  if (!vpcId) throw forgotten('VPC');
  return vpcId;
}

const perVpc =
  <T>(read: (vpcId: string, sources: EvidenceSources) => Promise<T>) =>
  async (suspect: SpecSuspect, sources: EvidenceSources): Promise<T> =>
    read(vpcOf(suspect), sources);

/** For a piece that only leads to further reads. The rules that need it report its absence. */
const orNone = <T>(read: Promise<T[]>): Promise<T[]> => read.catch(() => []);

async function vpcOwnerOf({ spec, cluster }: SpecSuspect, sources: EvidenceSources): Promise<string> {
  const subnets = await orNone(sources.evidence('subnets'));
  return (subnets.find(({ id }) => id === spec.subnetId) ?? subnets[0])?.ownerId ?? cluster.scope.account;
}

/** All of the spec's VPC, except for `controlPlaneInterfaces`. */
export interface NetworkEvidence {
  vpcDns: VpcDns;
  /** The spec's own. */
  subnet: Subnet;
  subnets: Subnet[];
  routeTables: RouteTable[];
  natGateways: NatGateway[];
  securityGroups: SecurityGroup[];
  networkAcls: NetworkAcl[];
  vpcEndpoints: VpcEndpoint[];
  /** Those of the VPC's routes, and of the security groups at either end of the node's connections. */
  prefixLists: PrefixLists;
  /** `null` when no route names a transit gateway. A failed read is kept, so that the trace can say why it stopped. */
  transitNetwork: Reading<TransitNetwork> | null;
  /** The interfaces that its default routes lead to, such as a NAT instance's. */
  appliances: NetworkInterface[];
  /** What EKS has put in the cluster's VPC. Empty for a self-run cluster. */
  controlPlaneInterfaces: NetworkInterface[];
  /** The target groups that could front an API server and have this instance as a target. */
  apiTargetGroups: ServingTargetGroup[];
  /** `null` when the console names none. */
  silentHost: SilentHost | null;
  /** `null` for any other suspect. */
  awaitedCni: AwaitedCni | null;
}

export const NETWORK_EVIDENCE_OF = {
  vpcDns: 'spec',
  subnet: 'spec',
  subnets: 'spec',
  routeTables: 'spec',
  natGateways: 'spec',
  securityGroups: 'spec',
  networkAcls: 'spec',
  vpcEndpoints: 'spec',
  prefixLists: 'spec',
  transitNetwork: 'spec',
  appliances: 'spec',
  controlPlaneInterfaces: 'group',
  apiTargetGroups: 'instance',
  silentHost: 'instance',
  awaitedCni: 'instance',
} as const satisfies Record<keyof NetworkEvidence, SuspectPart>;

export const networkCollectors: Collectors<NetworkEvidence> = {
  vpcDns: async (suspect, sources) =>
    suspect.plan
      ? readVpcDnsBeforeLaunch(vpcOf(suspect), suspect.cluster.scope, sources)
      : readVpcDns(vpcOf(suspect), sources),
  subnets: perVpc(readSubnets),
  routeTables: perVpc(vpcList('route-tables', listRouteTables)),
  natGateways: perVpc(vpcList('nat-gateways', listNatGateways)),
  securityGroups: perVpc(readSecurityGroups),
  networkAcls: perVpc(vpcList('network-acls', listNetworkAcls)),
  vpcEndpoints: perVpc(vpcList('vpc-endpoints', listVpcEndpoints)),

  async subnet(suspect, sources) {
    const { subnetId } = suspect.spec;
    if (!subnetId) throw forgotten('subnet');
    const subnet = (await sources.evidence('subnets')).find(({ id }) => id === subnetId);
    if (!subnet) throw new CallError('ec2:DescribeSubnets', 'not-found', `EC2 does not list ${subnetId}.`);
    return subnet;
  },

  async prefixLists(suspect, sources) {
    const { spec, cluster } = suspect;
    const [tables, groups, endpoints, interfaces, owner] = await Promise.all([
      orNone(sources.evidence('routeTables')),
      orNone(sources.evidence('securityGroups')),
      orNone(sources.evidence('vpcEndpoints')),
      orNone(sources.evidence('controlPlaneInterfaces')),
      vpcOwnerOf(suspect, sources),
    ]);
    const servers = [
      cluster.eks?.clusterSecurityGroupId,
      ...(cluster.eks?.additionalSecurityGroupIds ?? []),
      ...[...interfaces, ...endpoints].flatMap(({ securityGroupIds }) => securityGroupIds),
    ];
    const rules = groups.flatMap(({ id, egress, ingress }) => [
      ...(spec.securityGroupIds.includes(id) ? egress : []),
      ...(servers.includes(id) ? ingress : []),
    ]);
    const understood = gatewayPrefixLists({ routeTables: tables, vpcEndpoints: endpoints });
    const ofGroups = rules.flatMap((rule) => rule.prefixListIds).filter((id) => !understood.includes(id));
    const readers = readersOf(sources, cluster.scope.account);
    return {
      ...(await readPrefixLists(readers(owner), listsIn(routesBeyondEndpoints(tables)))),
      ...(await readPrefixLists(readers(cluster.scope.account), ofGroups)),
    };
  },

  async transitNetwork(suspect, sources) {
    const targets = (await orNone(sources.evidence('routeTables'))).flatMap(({ routes }) =>
      routes.map((r) => r.target),
    );
    const gatewayIds = [...new Set(targets.filter((target) => target.startsWith('tgw-')))];
    if (gatewayIds.length === 0) return null;
    const vpcId = vpcOf(suspect);
    const owner = await vpcOwnerOf(suspect, sources);
    const readers = readersOf(sources, suspect.cluster.scope.account);
    return sources.once(`transit-network/${vpcId}`, () =>
      attempt('ec2:DescribeTransitGatewayVpcAttachments', () => readTransitNetwork(readers, owner, vpcId, gatewayIds)),
    );
  },

  async appliances(suspect, sources) {
    const routes = (await orNone(sources.evidence('routeTables'))).flatMap((table) => table.routes);
    const defaults = routes.filter(({ destination, blackhole }) => destination.endsWith('/0') && !blackhole);
    const ids = [...new Set(defaults.flatMap(({ interfaceId }) => interfaceId ?? []))];
    if (ids.length === 0) return [];
    const vpcId = vpcOf(suspect);
    return sources.once(`appliances/${vpcId}`, () => listInterfacesById(sources.aws, vpcId, ids));
  },

  controlPlaneInterfaces: ({ cluster }, sources) => readControlPlaneInterfaces(cluster, sources),

  async silentHost(suspect, sources) {
    const timeout = lastTimeout(await orNone(sources.evidence('console')));
    // On EKS that port is the API's or a VPC endpoint's, whose paths are traced anyway.
    if (!timeout || (suspect.cluster.eks && timeout.port === 443)) return null;
    const { address } = timeout;
    if (!subnetOfAddress({ subnets: await orNone(sources.evidence('subnets')) }, atAddress(address))) return null;
    const vpcId = vpcOf(suspect);
    const [found] = await sources.once(`interface/${vpcId}/${address}`, () =>
      listInterfacesAt(sources.aws, vpcId, address),
    );
    return found ? { ...timeout, interface: found } : null;
  },

  async awaitedCni(suspect, sources) {
    if (!awaitsCni(suspect)) return null;
    const cnis = await sources.evidence('cnis');
    // The warnings only add weight to a verdict, and the rules that need them report their absence.
    const warnings = (await ifRead(() => sources.evidence('systemWarnings'))) ?? [];
    const awaited = [...cnis.map(({ name }) => name), 'kube-proxy'];
    const messages = warnings
      .filter(({ host, name }) => host === suspect.node?.name && awaited.some((owner) => name.startsWith(`${owner}-`)))
      .map(({ message }) => message);
    const vpcCni = cnis.find(({ vpc, desired }) => vpc && desired !== 0);
    const identity =
      vpcCni && (await attempt('kubernetes:serviceaccounts', () => readIdentity(vpcCni, suspect, sources)));
    const running = (await orNone(sources.evidence('daemonSets'))).filter(({ role }) => role === 'cni');
    return {
      cnis,
      pullTimeout: messages.findLast(isPullTimeout),
      layerRefusal: messages.findLast(isLayerRefusal),
      credentials: identity && valueOrUndefined(identity)?.via,
      usesService: running.length > 0 && !running.some((cni) => hasOwnAddress(cni) || cni.hasUnseenSettings),
    };
  },

  async apiTargetGroups(suspect, sources) {
    const { aws, once } = sources;
    const { instance } = suspect;
    const vpcId = vpcOf(suspect);
    const boot = await sources.evidence('boot');
    const groups = await once('target-groups', () => listTargetGroups(aws));
    const serving: ServingTargetGroup[] = [];
    for (const group of groups.filter((candidate) => candidate.vpcId === vpcId && couldFrontApi(candidate, boot))) {
      const targets = await once(`targets/${group.arn}`, () => listTargets(aws, group.arn));
      if (!targets.some((target) => isInstance(target, instance))) continue;
      const preservesClientIp = await once(`client-ip/${group.arn}`, () => readClientIpPreservation(aws, group.arn));
      serving.push({ ...group, targets, preservesClientIp });
    }
    return serving;
  },
};
