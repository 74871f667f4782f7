import { ACCOUNT, INSTANCE_ID } from '../builders.js';
import { withoutNetwork } from '../identity.js';
import { GATEWAY_FAULTS, read } from '../transit.js';
import { configPart, heredoc, mime, nodeConfig, scriptPart } from '../user-data.js';
import {
  aclOn,
  allow,
  aNatGateway,
  anEndpoint,
  aRoute,
  aVpc,
  awaitingVpcCni,
  behindFirewall,
  behindNatInstance,
  blockingPublicAccess,
  deny,
  dns,
  EC2_TIMED_OUT,
  grouped,
  inCluster,
  launchedWith,
  notReady,
  routed,
  stoppedOn,
  subnets,
} from '../vpc.js';

import { booted, given, OTHER_DHCP_OPTIONS, on } from './parts.js';

const network = given(aVpc);
const isolated = (...vpcEndpoints) => ({ ...routed({ workers: [] }), vpcEndpoints });
const pulling = (...more) =>
  network(
    { ...isolated(...['ec2', 'ecr.api', 'ecr.dkr'].map((name) => anEndpoint(name)), ...more), ...awaitingVpcCni() },
    notReady(),
  );
const API_HOST = 'shop-api-0123.elb.eu-west-1.amazonaws.com';
const looping = {
  boot: { apiHost: API_HOST, apiPort: 6443 },
  apiTargetGroups: [
    {
      arn: `arn:aws:elasticloadbalancing:eu-west-1:${ACCOUNT}:targetgroup/shop-api/01`,
      name: 'shop-api',
      port: 6443,
      targetType: 'instance',
      balancer: { name: 'shop-api', dnsName: API_HOST, internal: true },
      targets: [{ id: INSTANCE_ID, health: 'healthy' }],
    },
  ],
};

export const NETWORK_EXAMPLES = {
  'network/no-route': [
    network(behindNatInstance({ sourceDestCheck: true })),
    network({ ...blockingPublicAccess('block-bidirectional'), ...stoppedOn(EC2_TIMED_OUT) }),
    network({ ...behindFirewall([]), ...stoppedOn(EC2_TIMED_OUT) }),
    ...GATEWAY_FAULTS.map((fault) => network(fault)),
    network({
      ...routed({ workers: [aRoute('nat-gone', 'pl-01', true)] }),
      prefixLists: { 'pl-01': read(['0.0.0.0/1', '128.0.0.0/1']) },
    }),
    network(routed({ workers: [] }), inCluster({ privateAccess: false })),
    network(routed({ workers: [aRoute('nat-gone', '0.0.0.0/0', true)] })),
    network(routed({ workers: [aRoute('igw-01')] })),
    network(routed({ nat: [], main: [aRoute('igw-01')] })),
    network(routed({ workers: [aRoute('nat-01'), aRoute('eni-gone', '10.0.0.0/23', true)] })),
    network({ natGateways: [aNatGateway({ state: 'failed' })] }),
  ],
  'network/security-group': [network(grouped({ ingress: [] })), network(grouped({ egress: [] }))],
  'network/acl': [
    network(aclOn(['subnet-workers'], { inbound: [], outbound: [] })),
    network(aclOn(['subnet-workers'], { outbound: [deny(90), allow(100)] })),
  ],
  'network/public-cidrs': [network({}, inCluster({ privateAccess: false, publicAccessCidrs: ['203.0.113.0/24'] }))],
  'network/vpc-dns': [
    network(dns({ dnsSupport: false, dnsHostnames: false })),
    network(dns({ nameServers: [], otherOptions: OTHER_DHCP_OPTIONS })),
    network(
      { subnets: subnets({ ipv6Cidrs: ['2a05:d018::/64'] }) },
      launchedWith({ privateIp: undefined, ipv6Addresses: ['2a05:d018::5'] }),
    ),
  ],
  'network/service-endpoint': [
    network(isolated(anEndpoint('sts'))),
    network(isolated(anEndpoint('ec2', { privateDns: false }))),
    network({ ...grouped({ endpoints: [] }), vpcEndpoints: [anEndpoint('ec2')] }),
    network({ vpcEndpoints: [anEndpoint('ec2', { policy: [] })] }),
    pulling(),
    pulling(anEndpoint('s3', { routeTableIds: [] })),
  ],
  'network/firewall': [network({ ...behindFirewall(), ...stoppedOn(EC2_TIMED_OUT) })],
  'network/load-balancer-hairpin': [network(looping, on('cluster-api'))],
  'network/proxy': [
    booted({
      userData: mime(
        configPart(),
        scriptPart(
          heredoc(
            '/etc/systemd/system/kubelet.service.d/proxy.conf',
            '[Service]\nEnvironment="HTTPS_PROXY=http://proxy.example:3128"',
          ),
        ),
      ),
    }),
  ],
  'network/ip-family': [booted({ ...withoutNetwork(), userData: nodeConfig({ cidr: 'fd00::/108' }) })],
};
