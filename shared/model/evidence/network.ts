export interface VpcDns {
  vpcId: string;
  dnsSupport: boolean;
  dnsHostnames: boolean;
  dhcpOptionsId?: string;
  /** As written in the DHCP set; it may hold several, with spaces between. */
  domainName?: string;
  nameServers: string[];
}

export interface Subnet {
  id: string;
  vpcId: string;
  zone: string;
  cidr?: string;
  ipv6Cidrs: string[];
  freeAddresses: number;
}

export interface NetworkEvidence {
  /** Of the instance's VPC. */
  vpcDns: VpcDns;
  /** The instance's own. */
  subnet: Subnet;
}
