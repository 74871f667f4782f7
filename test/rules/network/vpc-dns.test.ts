import { expect, it } from 'vitest';
import { vpcDns } from '../../../shared/rules/network/vpc-dns.js';
import { aSuspect } from '../../support/builders.js';
import { causeOf, denied, verdictOf } from '../../support/verdict.js';
import {
  anEndpoint,
  aPermission,
  aRoute,
  aVpc,
  booted,
  consoleShows,
  dns,
  grouped,
  inCluster,
  launchedWith,
  notReady,
  pastEc2,
  routed,
  subnets,
  tcp,
} from '../../support/vpc.js';

const privateOnly = inCluster({ publicAccess: false });
const unlisted = inCluster({ publicAccessCidrs: ['203.0.113.0/24'] });
const noHostnames = dns({ dnsHostnames: false });
const ownServers = dns({ nameServers: ['10.0.0.53'] });
const isolated = { ...routed({ workers: [] }), vpcEndpoints: [anEndpoint('ec2')] };
const ipv6Only = launchedWith({ privateIp: undefined, ipv6Addresses: ['2a05:d018::5'] });

it.each([
  ['all is well', {}, 'clear'],
  ['DNS support is off', dns({ dnsSupport: false }), 'confirmed'],
  [
    'it is off, and the resolver is named by address',
    dns({ dnsSupport: false, nameServers: ['10.0.0.2'] }),
    'confirmed',
  ],
  ['it is off, and the VPC has its own servers', dns({ dnsSupport: false, nameServers: ['10.0.0.53'] }), 'unchecked'],
  ['it is off, and a Node went silent', dns({ dnsSupport: false }), 'confirmed', notReady('Unknown')],
  ['it is off, behind a proxy', { ...dns({ dnsSupport: false }), ...booted({ usesProxy: true }) }, 'unchecked'],
  ['hostnames are off, and the endpoint is only private', noHostnames, 'likely', privateOnly],
  ['they are off, and it is only public', noHostnames, 'clear', inCluster({ privateAccess: false })],
  ['they are off, and the endpoint is public as well as private', noHostnames, 'likely'],
  ['they are off, and the public endpoint refuses the node', noHostnames, 'likely', unlisted],
  ['they are off, and the node depends on an interface endpoint', { ...noHostnames, ...isolated }, 'likely'],
  ['the domain name is custom', dns({ domainName: 'corp.example' }), 'clear', privateOnly],
  ['the VPC has its own servers', ownServers, 'unchecked'],
  ['it has, and the endpoint is only private', ownServers, 'possible', privateOnly],
  [
    'it has, and the console shows a failed look-up',
    { ...ownServers, ...consoleShows('dns-failure', 'lookup ec2.eu-west-1.amazonaws.com: no such host') },
    'likely',
  ],
  [
    "it has, and a script's look-up failed later",
    { ...ownServers, ...pastEc2, ...consoleShows('dns-failure', 'Could not resolve host: typo.example') },
    'unchecked',
  ],
  [
    'it has, and the node may not query them',
    { ...ownServers, ...grouped({ egress: [aPermission({ ...tcp(443), cidrs: ['0.0.0.0/0'] })] }) },
    'likely',
  ],
  ['they are on a network that no route leads to', dns({ nameServers: ['192.168.0.53'] }), 'likely'],
  ['they seem to be, yet EC2 answered', { ...dns({ nameServers: ['192.168.0.53'] }), ...pastEc2 }, 'unchecked'],
  [
    'they are beyond a transit gateway',
    { ...dns({ nameServers: ['192.168.0.53'] }), ...routed({ workers: [aRoute('tgw-01')] }) },
    'unchecked',
  ],
  ['the Amazon resolver backs them up', dns({ nameServers: ['192.168.0.53', 'AmazonProvidedDNS'] }), 'unchecked'],
  [
    'public resolvers send the node to an endpoint that refuses it',
    dns({ nameServers: ['8.8.8.8'] }),
    'likely',
    unlisted,
  ],
  ['its own servers might', ownServers, 'possible', unlisted],
  ['the option set names no server', dns({ nameServers: [] }), 'likely'],
  ['it names none, and the bootstrapper failed', { ...dns({ nameServers: [] }), ...consoleShows('failed') }, 'likely'],
  ['there is no option set', dns({ nameServers: [], dhcpOptionsId: undefined }), 'clear'],
  ['an IPv6-only subnet has no DNS64', {}, 'likely', ipv6Only],
  ['it has DNS64', { subnets: subnets({ dns64: true }) }, 'clear', ipv6Only],
  ['the settings cannot be read', { vpcDns: denied }, 'unchecked'],
])('when %s', (_, evidence, verdict, suspect = aSuspect()) => {
  expect(verdictOf(vpcDns, aVpc(evidence), suspect)).toBe(verdict);
});

it('switches on support before hostnames, which depend on it', () => {
  const { fix, stage } = causeOf(vpcDns, aVpc(dns({ dnsSupport: false, dnsHostnames: false })));
  expect(fix).toMatch(/--vpc-id vpc-01 --enable-dns-support .*\n.*--vpc-id vpc-01 --enable-dns-hostnames/);
  expect(stage).toBe('aws-calls');
});
