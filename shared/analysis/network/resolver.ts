import type { VpcDns } from '../../model/network.js';
import { isPublicAddress, spanOf } from './addresses.js';

const AMAZON_RESOLVERS = ['amazonprovideddns', '169.254.169.253', 'fd00:ec2::253'];

function isAmazonResolver(server: string, { vpcCidr = '' }: VpcDns): boolean {
  const base = spanOf(vpcCidr)?.from;
  return AMAZON_RESOLVERS.includes(server.toLowerCase()) || (base !== undefined && spanOf(server)?.from === base + 2n);
}

export const customServers = (dns: VpcDns): string[] =>
  dns.nameServers.filter((server) => !isAmazonResolver(server, dns));

/**
 * Whether the node is answered from the VPC's private zones, which is how it finds the private API endpoint and
 * interface endpoints. A server of the owner's may forward to the Amazon resolver; one on the internet cannot.
 * Settings that were not read are taken to be the usual ones.
 */
export function seesPrivateNames(dns: VpcDns | undefined): 'yes' | 'no' | 'maybe' {
  if (!dns) return 'yes';
  if (!dns.dnsHostnames) return 'no';
  // The others are asked only when the first does not answer.
  const [first] = dns.nameServers;
  if (first === undefined || isAmazonResolver(first, dns)) return 'yes';
  return dns.nameServers.every(isPublicAddress) ? 'no' : 'maybe';
}
