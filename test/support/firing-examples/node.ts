import { aCondition, aNode, anInstance, aSuspect, INSTANCE_ID, minutesAgo } from '../builders.js';
import { goneSilent } from '../identity.js';

import { identity, MANAGED } from './parts.js';

const withCondition = (type, status, more = {}) =>
  aSuspect({
    kind: 'degraded',
    node: aNode({ conditions: [aCondition('Ready', 'True'), aCondition(type, status)] }),
    ...more,
  });
const SCALED = { group: { name: 'workers', type: 'auto-scaling' } };
const patterned = (trait, value, working, change = {}) => {
  const onVersion = (version) => anInstance({ launchTemplate: { id: 'lt-0123456789abcdef0', version } });
  const counts = { failedIds: [INSTANCE_ID], count: 1, failedElsewhere: 0, countElsewhere: 200, chance: 0.005 };
  const pattern = { trait, value, ...counts, alike: [], working: { instance: onVersion('1'), value: working } };
  return identity({}, aSuspect({ instance: onVersion('2'), pattern, ...change }));
};

export const NODE_EXAMPLES = {
  'node/bad-condition': [
    identity({}, withCondition('DiskPressure', 'True')),
    identity({}, withCondition('KernelReady', 'False')),
  ],
  'node/distress': [
    identity(
      {
        kernelLog: [
          { sign: 'specific-failure', distress: 'crash', text: 'Kernel panic - not syncing: Fatal exception' },
        ],
      },
      goneSilent(),
    ),
  ],
  'node/kubelet-not-ready': [
    identity(
      {},
      goneSilent({
        node: aNode({ conditions: [aCondition('Ready', 'False', { message: 'container runtime is down' })] }),
      }),
    ),
  ],
  'node/held-by-finalizer': [
    identity(
      {},
      aSuspect({
        kind: 'stale-node',
        instance: undefined,
        heldNodes: [aNode({ deleting: true, deletingSince: minutesAgo(30), finalizers: ['karpenter.sh/termination'] })],
      }),
    ),
  ],
  'node/version-skew': [
    identity(
      { launchBoot: { kubeletMinor: 28 } },
      aSuspect({ kind: 'degraded', node: aNode({ kubeletVersion: 'v1.28.1' }), ...MANAGED }),
    ),
  ],
  'pattern/image': [patterned('image', 'new', 'old', SCALED), patterned('image', 'new', 'old', MANAGED)],
  'pattern/launch-template': [patterned('launch-template', 'version 2', 'version 1', SCALED)],
  'pattern/kernel': [patterned('kernel', '6.12.5', '6.1.150', { kind: 'not-ready', node: aNode() })],
  'pattern/instance-type': [patterned('instance-type', 'g6.*', 'm6i.large')],
  'pattern/zone': [patterned('zone', 'eu-west-1c', 'eu-west-1a')],
  'pattern/subnet': [patterned('subnet', 'subnet-0c', 'subnet-0a')],
};
