import { describe, expect, it } from 'vitest';
import { invalidConfig } from '../../../shared/rules/boot/invalid-config.js';
import {
  bootCause,
  bootstrapCall,
  bootVerdict,
  configPart,
  heredoc,
  IMAGES,
  kubeletFlagsSpec,
  mime,
  NODEADM_FAILED,
  NODEADM_FINISHED,
  nodeConfig,
  part,
  partialNodeConfig,
  pemOf,
  powerShell,
  script,
  scriptPart,
  toml,
} from '../../support/user-data.js';
import { denied } from '../../support/verdict.js';

const GOOD = mime(configPart());
const AL2_MIME = mime(scriptPart(bootstrapCall()));
const al2 = (userData) => ({ image: IMAGES.al2, userData });
const bottlerocket = (userData) => ({ image: IMAGES.bottlerocket, userData });

describe('the fault that boot/invalid-config names', () => {
  it.each([
    [/part 2 has no empty line/, { userData: mime(configPart(), 'Content-Type: text/x-shellscript\n#!/bin/bash') }],
    [/part 1 has no empty line/, { userData: GOOD.replace('aws\n\n---\n', 'aws\n') }],
    [/no empty line follows the MIME headers/, { userData: GOOD.replace('"\n\n', '"\n') }],
    [/no closing boundary/, { userData: GOOD.replace('--//--\n', '') }],
    [/no line is the boundary/, { userData: GOOD.replace('"//"', '"B"') }],
    [/no line is the boundary/, al2(AL2_MIME.replace('"//"', '"B"'))],
    [/white space comes before/, { userData: `\n${GOOD}` }],
    [/white space comes before/, { userData: GOOD.replace(/^/gm, '    ') }],
    [/MIME-Version header is missing/, al2(AL2_MIME.replace('MIME-Version: 1.0\n', ''))],
    [/part that nodeadm skips/, { userData: mime(part('text/yaml', nodeConfig())) }],
    [/not valid YAML \(tab as indent at its line 10\)/, { userData: nodeConfig({}, '\tkubelet: {}') }],
    [/apiVersion is not/, { userData: nodeConfig().replace('v1alpha1', 'v1') }],
    [/kind is not/, { userData: nodeConfig().replace('NodeConfig', 'nodeConfig') }],
    [/flags is not a list of strings/, { userData: nodeConfig({}, '  kubelet: {flags: --v=2}') }],
    [/name is not a string/, { userData: nodeConfig({ name: 2024 }) }],
    [/spec.cluster.cidr is missing/, { userData: nodeConfig({ cidr: undefined }) }],
    [/apiServerEndpoint is missing/, { userData: nodeConfig().replace('apiServerEndpoint', 'apiserverEndpoint') }],
    [/cidr is not a CIDR/, { userData: nodeConfig({ cidr: '172.20.0.10' }) }],
    [
      /certificateAuthority is not base64/,
      { userData: nodeConfig({ certificateAuthority: JSON.stringify(pemOf('a')) }) },
    ],
    [/apiServerEndpoint is not an HTTPS URL/, { userData: nodeConfig({ apiServerEndpoint: `\${endpoint}` }) }],
    [/TOML does not parse at line 5/, bottlerocket(toml('[settings.kubernetes]'))],
    [/api-server is missing/, bottlerocket(toml().replace('api-server', 'api_server'))],
    [/node-labels is not a string/, bottlerocket(toml('[settings.kubernetes.node-labels]\nspot = true'))],
    [/cluster name is missing/, al2(script('N=', '/etc/eks/bootstrap.sh $N --use-max-pods false'))],
    [/--service-ipv6-cidr is missing/, al2(script(bootstrapCall('--ip-family ipv6')))],
    [/cloud-config is not valid YAML/, al2('#cloud-config\nruncmd: [a')],
    [/never closed/, { image: IMAGES.windows, userData: powerShell().replace('</powershell>', '') }],
  ])('is %s', (problem, machine) => {
    expect(bootCause(invalidConfig, machine)).toMatchObject({
      confidence: expect.stringMatching(/confirmed|likely/),
      summary: expect.stringMatching(problem),
    });
  });

  it('comes with the value to set', () => {
    expect(bootCause(invalidConfig, { userData: nodeConfig({ cidr: undefined }) }).fix).toContain(
      'Set spec.cluster.cidr to 172.20.0.0/16.',
    );
  });
});

describe('boot/invalid-config', () => {
  it.each([
    ['it is whole', { userData: GOOD }, 'clear'],
    [
      'another part completes it',
      { userData: mime(configPart(partialNodeConfig(kubeletFlagsSpec('--v=2'))), configPart()) },
      'clear',
    ],
    [
      'a drop-in completes it',
      {
        userData: mime(
          configPart(nodeConfig({ cidr: undefined })),
          scriptPart(heredoc('/etc/eks/nodeadm.d/a.yaml', nodeConfig())),
        ),
      },
      'clear',
    ],
    ['it has a key that nodeadm ignores', { userData: nodeConfig({ colour: 'red' }) }, 'clear'],
    ['nodeadm needs no MIME-Version', { userData: GOOD.replace('MIME-Version: 1.0\n', '') }, 'clear'],
    [
      'a broken cloud-config part is beside the point',
      { userData: mime(configPart(), part('text/cloud-config', 'a: [')) },
      'clear',
    ],
    ['cloud-init forgives the MIME', al2(AL2_MIME.replace('ascii"\n\n', 'ascii"\n').replace('--//--\n', '')), 'clear'],
    ['it ends on an open boundary', { userData: GOOD.replace('--//--', '--//') }, 'possible'],
    ['that did stop nodeadm', { userData: GOOD.replace('--//--', '--//'), console: NODEADM_FAILED }, 'likely'],
    [
      'a custom AMI supplied the rest',
      { image: IMAGES.custom, userData: nodeConfig({ cidr: undefined }), console: NODEADM_FINISHED },
      'clear',
    ],
    ['user data could not be read', { userData: denied }, 'unchecked'],
  ])('when %s', (_, machine, verdict) => {
    expect(bootVerdict(invalidConfig, machine)).toBe(verdict);
  });
});

it.each([
  ['the console is silent', '', 'clear'],
  ['the boot failed', NODEADM_FAILED, 'confirmed'],
])("when a managed group's NodeConfig lacks a field and %s", (_, console, verdict) => {
  const group = { name: 'workers', type: 'managed', managed: { amiType: 'AL2023_x86_64_STANDARD' } };
  expect(bootVerdict(invalidConfig, { userData: nodeConfig({ cidr: undefined }), group, console })).toBe(verdict);
});
