// Pods, DaemonSets and Events as the rules see them, and an example for each command that a rule about them prints.
import { aCondition, aNode, aSuspect, aTrailEvent, minutesAgo } from './builders.js';
import { healthyEvidence, roleArn, withoutNetwork } from './identity.js';
import { causeOf } from './verdict.js';

export const aDaemonSet = (overrides = {}) => ({
  namespace: 'kube-system',
  name: 'aws-node',
  createdAt: minutesAgo(9000),
  role: 'cni',
  image: '602401143452.dkr.ecr.eu-west-1.amazonaws.com/amazon-k8s-cni:v1.22.1',
  isVpcCni: (overrides.name ?? 'aws-node') === 'aws-node',
  serviceAccount: 'aws-node',
  hostNetwork: true,
  tolerations: [{ operator: 'Exists' }],
  nodeSelector: {},
  settings: {},
  hasUnseenSettings: false,
  desired: 3,
  scheduled: 3,
  ready: 3,
  unavailable: 0,
  ...overrides,
});

export const aContainer = (overrides = {}) => ({
  name: 'main',
  image: 'registry.example/main:1',
  init: false,
  ready: false,
  restarts: 0,
  ...overrides,
});

export const crashing = (ending = {}, overrides = {}) =>
  aContainer({
    restarts: 8,
    waiting: { reason: 'CrashLoopBackOff', message: 'back-off 5m0s restarting failed container' },
    lastTermination: { reason: 'Error', exitCode: 1, message: '', at: minutesAgo(2), ...ending },
    ...overrides,
  });

/** Without containers that are ready, it crashes. */
export const aPod = (of = 'aws-node', { containers = [crashing()], ...overrides } = {}) => ({
  namespace: 'kube-system',
  name: `${of}-x7k2p`,
  createdAt: minutesAgo(30),
  deleting: false,
  owner: { kind: 'DaemonSet', name: of },
  nodeName: aNode().name,
  serviceAccount: of,
  hostNetwork: true,
  injected: { irsa: false, podIdentity: false },
  mayHaveKeys: false,
  usesClusterDns: false,
  phase: 'Running',
  reason: '',
  message: '',
  ready: containers.every(({ ready }) => ready),
  since: minutesAgo(30),
  containers,
  ...overrides,
});

export const unpulled = (message, of = 'aws-node') =>
  aPod(of, { containers: [aContainer({ waiting: { reason: 'ErrImagePull', message } })] });

export const anEvent = (reason, message, overrides = {}) => ({
  type: 'Warning',
  reason,
  message,
  firstAt: minutesAgo(20),
  at: minutesAgo(1),
  count: 9,
  source: 'kubelet',
  kind: 'Pod',
  namespace: 'kube-system',
  name: 'aws-node-x7k2p',
  ...overrides,
});

const KUBE_PROXY = aDaemonSet({ name: 'kube-proxy', role: 'kube-proxy' });

export const podEvidence = ({ pods = [], ...overrides } = {}) =>
  healthyEvidence({
    daemonSets: [aDaemonSet(), KUBE_PROXY],
    nodePods: { pods, unread: {} },
    nodeEvents: [],
    workloadRoles: {},
    eniConfigs: null,
    controllers: [],
    ...overrides,
  });

/** A Ready node that is suspected all the same. */
export const readyButFailing = (node = {}) =>
  aSuspect({ kind: 'not-ready', node: aNode({ conditions: [aCondition('Ready', 'True')], ...node }) });

const karpenter = { product: 'karpenter', namespace: 'kube-system', name: 'karpenter', image: 'karpenter:1.6.0' };
const karpenterPod = aPod('karpenter-6d9f7c5b8', { owner: { kind: 'ReplicaSet', name: 'karpenter-6d9f7c5b8' } });
const example =
  (evidence, suspect) =>
  (rule, change = {}) =>
    causeOf(rule, podEvidence(evidence), aSuspect({ ...suspect, ...change }));
const scalerDown = (evidence, nodes = []) =>
  example(evidence, {
    kind: 'cannot-launch',
    instance: undefined,
    nodes,
    faults: [{ type: 'autoscaler-down', at: minutesAgo(30), autoscaler: karpenter }],
  });
const onNode = (evidence) => example(evidence, withoutNetwork({ nodes: [withoutNetwork().node] }));
const cniRole = (via, trustPolicy) => ({
  pods: [aPod()],
  workloadRoles: {
    'kube-system/aws-node': {
      identity: { via, roleArn: roleArn('cni'), serviceAccount: 'kube-system/aws-node' },
      trustPolicy,
    },
  },
});
const TRUSTS_EC2 =
  '{"Statement":{"Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"},"Action":"sts:AssumeRole"}}';
const TAINT = { key: 'node.cloudprovider.kubernetes.io/uninitialized', effect: 'NoSchedule' };
const uninitialized =
  (evidence) =>
  (rule, change = {}) => {
    const suspect = aSuspect({ ...withoutNetwork(), ...change });
    const node = { ...suspect.node, taints: [TAINT] };
    return causeOf(rule, podEvidence(evidence), { ...suspect, node, cluster: { ...suspect.cluster, eks: undefined } });
  };
const cloudController = {
  role: 'cloud-controller',
  kind: 'DaemonSet',
  namespace: 'kube-system',
  name: 'aws-cloud-controller-manager',
  image: 'cloud-controller-manager:v1.33.0',
  desired: 1,
  ready: 0,
  pods: [],
  events: [],
};
const NO_PROVIDER = [crashing({ message: 'No OpenIDConnect provider found in your account' })];
const QUOTA = 'Error creating: exceeded quota';

export const POD_EXAMPLES = {
  'cni/call-failing': [onNode({ interfaceCalls: Array(3).fill(aTrailEvent({ outcome: 'failed', errorCode: 'New' })) })],
  'cni/eni-config': [onNode({ eniConfigs: [] })],
  'cni/no-kube-proxy': [onNode({ daemonSets: [aDaemonSet()], pods: [aPod()] })],
  'pods/no-identity-agent': [onNode(cniRole('pod-identity'))],
  'pods/role-trust': [onNode(cniRole('irsa', null)), onNode(cniRole('irsa', TRUSTS_EC2))],
  'pods/credentials-refused': [onNode({ ...cniRole('irsa'), pods: [aPod('aws-node', { containers: NO_PROVIDER })] })],
  'pods/not-injected': [onNode(cniRole('irsa'))],
  'pods/no-credentials': [
    scalerDown(
      {
        autoscalerPods: [{ ...karpenterPod, hostNetwork: false }],
        workloadRoles: {
          'kube-system/karpenter': { identity: { via: 'node-role', serviceAccount: 'kube-system/karpenter' } },
        },
      },
      [aNode({ virtual: true })],
    ),
  ],
  'pods/controller-down': [
    uninitialized({}),
    uninitialized({ controllers: [cloudController] }),
    uninitialized({ controllers: [{ ...cloudController, pods: [aPod(cloudController.name)] }] }),
  ],
  'pods/not-created': [
    onNode({ daemonSets: [aDaemonSet({ desired: 0, nodeSelector: { pool: 'old' } })] }),
    onNode({
      daemonSets: [aDaemonSet({ scheduled: 2 })],
      systemWarnings: [anEvent('FailedCreate', QUOTA, { kind: 'DaemonSet', name: 'aws-node' })],
    }),
  ],
  'pods/failing': [
    onNode({ daemonSets: [aDaemonSet({ updated: 1, unavailable: 1, ready: 4 })], pods: [aPod()] }),
    onNode({ pods: [aPod()] }),
    onNode({ nodeEvents: [anEvent('Unhealthy', 'Readiness probe failed')] }),
    onNode({ daemonSets: [aDaemonSet({ unavailable: 1 })] }),
  ],
  'pods/autoscaler-failing': [
    scalerDown({ autoscalerPods: [karpenterPod] }),
    scalerDown({ autoscalerPods: [karpenterPod] }, [withoutNetwork().node]),
    scalerDown({
      autoscalerEvents: [anEvent('FailedCreate', QUOTA, { kind: 'ReplicaSet', name: 'karpenter-6d9f7c5b8' })],
    }),
  ],
};
