// The part of a node spec that depends on the subnet.
import { listSubnetsById } from '../aws/vpc.js';
import type { EvidenceSources } from '../evidence/collector.js';
import { readSubnets } from '../evidence/vpc-lists.js';
import type { Cluster } from '../model/fleet.js';
import type { MachineTemplate } from '../model/launch-template.js';
import type { Subnet } from '../model/network.js';
import type { NodeSpec } from '../model/node-spec.js';
import { ifRead } from '../model/reading.js';

export type PlanSources = Omit<EvidenceSources, 'evidence'>;

type Placement = Pick<NodeSpec, 'vpcId' | 'subnetId' | 'zone' | 'addressFamily' | 'hasPublicAddress' | 'hostnameType'>;

/** By id, those that could be read. Nodes are nearly always in their cluster's VPC, whose subnets the rules read anyway. */
export async function findSubnets(
  ids: readonly string[],
  { eks }: Cluster,
  sources: PlanSources,
): Promise<Map<string, Subnet>> {
  const read = async (list: () => Promise<Subnet[]>) => (await ifRead(list)) ?? [];
  const vpcId = eks?.vpcId;
  const own = vpcId && ids.length > 0 ? await read(() => readSubnets(vpcId, sources)) : [];
  const rest = ids.filter((id) => !own.some((subnet) => subnet.id === id)).sort();
  const others =
    rest.length > 0 ? await read(() => sources.once(`subnets ${rest}`, () => listSubnetsById(sources.aws, rest))) : [];
  return new Map([...own, ...others].map((subnet) => [subnet.id, subnet]));
}

/** What the template or class asks for wins, and the subnet's defaults fill in the rest. */
export function placementIn(
  subnetId: string,
  subnets: ReadonlyMap<string, Subnet>,
  asked: Partial<Pick<MachineTemplate, 'publicAddress' | 'asksForIpv6' | 'hostnameType'>>,
  { eks }: Cluster,
): Placement {
  const subnet = subnets.get(subnetId);
  const offersIpv6 = subnet !== undefined && subnet.ipv6Cidrs.length > 0;
  const getsIpv6 = offersIpv6 && (asked.asksForIpv6 || subnet.assignsIpv6 || eks?.ipFamily === 'ipv6');
  const addressFamily = offersIpv6 && !subnet.cidr ? 'ipv6' : getsIpv6 ? 'dual-stack' : 'ipv4';
  return {
    vpcId: subnet?.vpcId ?? eks?.vpcId ?? [...subnets.values()][0]?.vpcId,
    subnetId,
    zone: subnet?.zone,
    addressFamily,
    hasPublicAddress: addressFamily !== 'ipv6' && (asked.publicAddress ?? subnet?.assignsPublicIp ?? false),
    hostnameType: asked.hostnameType ?? subnet?.hostnameType,
  };
}
