// A healthy VPC round the default suspect: workers behind a NAT gateway, and a control plane in two other subnets.
import { aCluster, aCondition, aNode, anInstance, aSuspect, aTrailEvent, minutesAgo, REGION } from './builders.js';

export const NAT_IP = '198.51.100.24';

const EVERYTHING = { protocol: 'all', ports: { from: 0, to: 65535 } };

export const tcp = (from, to = from) => ({ protocol: 'tcp', ports: { from, to } });

export const aSubnet = (id, cidr, overrides = {}) => ({
  id,
  vpcId: 'vpc-01',
  zone: `${REGION}a`,
  cidr,
  ipv6Cidrs: [],
  freeAddresses: 200,
  assignsPublicIp: false,
  dns64: false,
  ...overrides,
});

export const subnets = (workers = {}) => [
  aSubnet('subnet-control', '10.0.0.0/24'),
  aSubnet('subnet-control-b', '10.0.1.0/24'),
  aSubnet('subnet-workers', '10.0.16.0/20', workers),
  aSubnet('subnet-public', '10.0.240.0/24'),
];

export const aRoute = (target, destination = '0.0.0.0/0', blackhole = false) => ({ destination, target, blackhole });

const aRouteTable = (id, subnetIds, routes) => ({
  id,
  main: subnetIds.length === 0,
  subnetIds,
  routes: [aRoute('local', '10.0.0.0/16'), ...routes],
});

/** The routes beyond `local` of each table. `workers: null` leaves that subnet to the main table. */
export const routed = ({ workers = [aRoute('nat-01')], nat = [aRoute('igw-01')], main = [] } = {}) => ({
  routeTables: [
    aRouteTable('rtb-main', [], main),
    aRouteTable('rtb-public', ['subnet-public'], nat),
    ...(workers ? [aRouteTable('rtb-workers', ['subnet-workers'], workers)] : []),
  ],
});

export const aNatGateway = (overrides = {}) => ({
  id: 'nat-01',
  state: 'available',
  subnetId: 'subnet-public',
  isPublic: true,
  privateIp: '10.0.240.9',
  publicIps: [NAT_IP],
  ...overrides,
});

export const aPermission = (overrides = {}) => ({
  ...EVERYTHING,
  cidrs: [],
  groupIds: [],
  prefixListIds: [],
  ...overrides,
});

/** What the workers may send, and what the control plane and the endpoints admit. */
export const grouped = ({
  egress = [aPermission({ cidrs: ['0.0.0.0/0', '::/0'] })],
  ingress = [aPermission({ ...tcp(443), groupIds: ['sg-workers'] })],
  endpoints = [aPermission({ ...tcp(443), cidrs: ['10.0.0.0/16'] })],
} = {}) => ({
  securityGroups: [
    { id: 'sg-workers', name: 'workers', ingress: [], egress },
    { id: 'sg-cluster', name: 'cluster', ingress, egress: [] },
    { id: 'sg-endpoints', name: 'endpoints', ingress: endpoints, egress: [] },
  ],
});

export const allow = (number, cidr = '0.0.0.0/0', traffic = EVERYTHING) => ({ number, allows: true, cidr, ...traffic });

export const deny = (...rule) => ({ ...allow(...rule), allows: false });

const OPEN = [allow(100), allow(101, '::/0')];
const DEFAULT_ACL = { id: 'acl-default', isDefault: true, subnetIds: [], inbound: OPEN, outbound: OPEN };

export const aclOn = (subnetIds, rules) => ({
  networkAcls: [DEFAULT_ACL, { ...DEFAULT_ACL, id: 'acl-strict', isDefault: false, subnetIds, ...rules }],
});

export const anEndpoint = (service, overrides = {}) => ({
  id: `vpce-${service}`,
  serviceName: `com.amazonaws.${REGION}.${service}`,
  state: 'available',
  ...(service === 's3'
    ? { type: 'gateway', privateDns: false, subnetIds: [], securityGroupIds: [], routeTableIds: ['rtb-workers'] }
    : {
        type: 'interface',
        privateDns: true,
        subnetIds: ['subnet-control'],
        securityGroupIds: ['sg-endpoints'],
        routeTableIds: [],
      }),
  ...overrides,
});

export const dns = (overrides = {}) => ({
  vpcDns: {
    vpcId: 'vpc-01',
    vpcCidr: '10.0.0.0/16',
    dnsSupport: true,
    dnsHostnames: true,
    dhcpOptionsId: 'dopt-01',
    nameServers: ['AmazonProvidedDNS'],
    ...overrides,
  },
});

export const booted = (overrides = {}) => ({
  boot: { bootstrapper: 'nodeadm', callsDescribeInstances: true, usesProxy: false, ...overrides },
});

export const consoleShows = (sign, text = 'Failed to start EKS Nodeadm Config') => ({ console: [{ sign, text }] });

/** The node's call to EC2 was answered, which leaves only the path to the API in question. */
export const pastEc2 = { trail: [aTrailEvent({ sourceIp: NAT_IP })] };

export const aVpc = (overrides = {}) => ({
  ...booted(),
  ...dns(),
  ...routed(),
  ...grouped(),
  userData: { proxies: [] },
  console: [],
  trail: [],
  awaitedCni: null,
  silentHost: null,
  subnets: subnets(),
  natGateways: [aNatGateway()],
  networkAcls: [DEFAULT_ACL],
  vpcEndpoints: [],
  prefixLists: {},
  transitNetwork: null,
  appliances: [],
  controlPlaneInterfaces: [
    { id: 'eni-a', subnetId: 'subnet-control', addresses: ['10.0.0.11'], securityGroupIds: ['sg-cluster'] },
    { id: 'eni-b', subnetId: 'subnet-control-b', addresses: ['10.0.1.12'], securityGroupIds: ['sg-cluster'] },
  ],
  ...overrides,
});

export const inCluster = (eks, instance = {}) =>
  aSuspect({ cluster: aCluster({ eks }), instance: anInstance(instance) });

export const launchedWith = (instance) => inCluster({}, instance);

/** A Node that has not been Ready since it registered or, with `Unknown`, whose kubelet has gone silent. */
export const notReady = (status = 'False', overrides = {}) =>
  aSuspect({
    kind: 'not-ready',
    since: minutesAgo(13),
    node: aNode({ conditions: [aCondition('Ready', status, { message: 'cni plugin not initialized' })] }),
    ...overrides,
  });

export const awaitingVpcCni = (overrides = {}) => ({
  awaitedCni: {
    cnis: [{ name: 'aws-node', image: `602401143452.dkr.ecr.${REGION}.amazonaws.com/amazon-k8s-cni:v1`, vpc: {} }],
    ...overrides,
  },
});

export const EC2_TIMED_OUT = 'Post "https://ec2.eu-west-1.amazonaws.com/": dial tcp 67.220.226.37:443: i/o timeout';

export const stoppedOn = (text) => ({ console: [{ sign: 'timeout', text, fatal: true }] });

/** The workers' default route is a firewall endpoint, whose own subnet has these routes. */
export const behindFirewall = (onward = [aRoute('nat-01')]) => ({
  routeTables: [
    ...routed({ workers: [aRoute('vpce-firewall')] }).routeTables,
    aRouteTable('rtb-firewall', ['subnet-firewall'], onward),
  ],
  vpcEndpoints: [anEndpoint('firewall', { type: 'other', privateDns: false, subnetIds: ['subnet-firewall'] })],
});

export const behindNatInstance = (overrides = {}) => ({
  ...routed({ workers: [{ ...aRoute('i-nat'), interfaceId: 'eni-nat' }] }),
  appliances: [
    {
      id: 'eni-nat',
      subnetId: 'subnet-public',
      addresses: ['10.0.240.7'],
      securityGroupIds: ['sg-endpoints'],
      sourceDestCheck: false,
      ...overrides,
    },
  ],
});

export const blockingPublicAccess = (mode, excluded?: string) => ({
  subnets: subnets().map((subnet) => (subnet.id === excluded ? subnet : { ...subnet, publicAccessBlock: mode })),
});
