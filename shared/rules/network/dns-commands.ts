import type { Cluster } from '../../model/fleet.js';
import type { FixStep } from '../../text/fix.js';
import { sh } from '../../text/shell.js';

export const enableDns = (what: 'support' | 'hostnames', vpcId: string, { scope }: Cluster): FixStep => ({
  run: sh`aws ec2 modify-vpc-attribute --region ${scope.region} --vpc-id ${vpcId} ${`--enable-dns-${what}`} ${'{"Value":true}'}`,
});

/** An option set cannot be edited, so a new one takes its place. With no servers named, it has the Amazon resolver. */
export function replaceDhcpOptions(
  { vpcId, domainName, nameServers }: { vpcId: string; domainName?: string; nameServers: readonly string[] },
  { scope: { region } }: Cluster,
): FixStep[] {
  const options = [
    ...(domainName ? [{ Key: 'domain-name', Values: [domainName] }] : []),
    { Key: 'domain-name-servers', Values: nameServers.length > 0 ? nameServers : ['AmazonProvidedDNS'] },
  ];
  return [
    {
      run: sh`id=$(aws ec2 create-dhcp-options --region ${region} --dhcp-configurations ${JSON.stringify(options)} --query DhcpOptions.DhcpOptionsId --output text)`,
    },
    { run: sh`aws ec2 associate-dhcp-options --region ${region} --vpc-id ${vpcId} --dhcp-options-id "$id"` },
  ];
}
