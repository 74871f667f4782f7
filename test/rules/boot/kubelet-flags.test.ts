import { describe, expect, it } from 'vitest';
import { kubeletFlags } from '../../../shared/rules/boot/kubelet-flags.js';
import {
  al2At,
  bootCause,
  bootstrapCall,
  bootVerdict,
  IMAGES,
  kubeletFlagsSpec,
  nodeConfig,
  powerShell,
  script,
  toml,
} from '../../support/user-data.js';
import { denied } from '../../support/verdict.js';

const flags = (...list) => ({ userData: nodeConfig({}, kubeletFlagsSpec(...list)) });
const al2 = (version, args) => ({ image: al2At(version), userData: script(bootstrapCall(args)) });
const RESERVED = 'node-role.kubernetes.io/worker';
const REFUSAL = {
  outcome: 'refused',
  refusal: 'label',
  about: 'instance',
  text: 'is not allowed to set the following labels: a',
};

describe('boot/kubelet-flags', () => {
  it.each([
    ['a NodeConfig sets a role label', flags(`--node-labels=a=b,${RESERVED}=`), 'confirmed'],
    ['a label is in k8s.io', flags('--node-labels', 'k8s.io/team=a'), 'confirmed'],
    [
      'bootstrap.sh sets one in quotes',
      al2('1.31', `--kubelet-extra-args '--node-labels="a=b,kubernetes.io/role=x"'`),
      'confirmed',
    ],
    [
      'its value is unknown',
      al2('1.31', '--kubelet-extra-args "--node-labels=kubernetes.io/lifecycle=$L"'),
      'confirmed',
    ],
    [
      'TOML sets one',
      { image: IMAGES.bottlerocket, userData: toml(`[settings.kubernetes.node-labels]\n"${RESERVED}" = ""`) },
      'confirmed',
    ],
    [
      'PowerShell sets one',
      { image: IMAGES.windows, userData: powerShell(`-KubeletExtraArgs "--node-labels=${RESERVED}=a"`) },
      'confirmed',
    ],
    ['a label has an invalid value', flags('--node-labels=owner=a@b'), 'confirmed'],
    ['a taint has no effect', flags('--register-with-taints=gpu=true'), 'confirmed'],
    ['Docker is asked for on 1.24', al2('1.24', '--container-runtime dockerd'), 'confirmed'],
    [
      'Docker is asked for by a variable',
      { image: IMAGES.al2, userData: script('export CONTAINER_RUNTIME=dockerd', bootstrapCall()) },
      'confirmed',
    ],
    [
      'the kubelet gets --container-runtime on 1.27',
      al2('1.27', '--kubelet-extra-args --container-runtime=remote'),
      'confirmed',
    ],
    ['a flag is gone', flags('--network-plugin=cni'), 'confirmed'],
    ['a feature gate is gone', flags('--feature-gates=DynamicKubeletConfig=true'), 'confirmed'],
    ['the in-tree provider is gone', flags('--cloud-provider=aws'), 'confirmed'],
    [
      'an unknown option takes the place of the name',
      { image: IMAGES.al2, userData: script('/etc/eks/bootstrap.sh --use-max-pods=false shop') },
      'confirmed',
    ],
    [
      'only the console says so',
      { userData: denied, console: 'ERROR: containerd is the only supported container runtime' },
      'confirmed',
    ],
    ['only the audit log says so', { evidence: { controlPlaneLog: [REFUSAL] } }, 'confirmed'],
    ["the kubelet's version is unknown", { ...flags('--network-plugin=cni'), image: IMAGES.custom }, 'likely'],
    [
      'the labels are allowed',
      flags('--node-labels=node.kubernetes.io/a=b,topology.kubernetes.io/zone=a,karpenter.k8s.aws/c=d,notk8s.io/e=,'),
      'clear',
    ],
    ['a taint has a reserved key', flags(`--register-with-taints=${RESERVED}=:NoSchedule`), 'clear'],
    [
      'the AMI is older than the cluster, and has the flag',
      al2('1.23', '--container-runtime dockerd --kubelet-extra-args --network-plugin=cni'),
      'clear',
    ],
    ["it is bootstrap.sh's own --container-runtime", al2('1.31', '--container-runtime containerd'), 'clear'],
    ['bootstrap.sh ignores an option after the name', al2('1.31', '--no-such-option 1'), 'clear'],
    ['user data could not be read', { userData: denied }, 'unchecked'],
  ])('when %s', (_, machine, verdict) => {
    expect(bootVerdict(kubeletFlags, machine)).toBe(verdict);
  });

  it('names the label', () => {
    expect(bootCause(kubeletFlags, flags(`--node-labels=${RESERVED}=a`)).summary).toContain(
      `reserved label ${RESERVED}`,
    );
  });
});
