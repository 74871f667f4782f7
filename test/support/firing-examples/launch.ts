import { aCondition, INSTANCE_ID, minutesAgo } from '../builders.js';

import { AUTO_MODE, failing, KARPENTER, MANAGED, SCALER } from './parts.js';

const activity = (message, more = {}) => failing({ type: 'scaling-activity', scalingGroup: 'workers', message }, more);
const issue = (of, code) =>
  failing({ type: 'health-issue', of, issue: { code, message: 'It is gone.', resourceIds: [] } }, MANAGED);
const nodeClass = (kind, more, reason = 'SubnetsNotFound') =>
  failing(
    { type: 'node-class', kind, nodeClass: 'default', failing: [aCondition('SubnetsReady', 'False', { reason })] },
    more,
  );
const said = {
  source: 'karpenter',
  kind: 'Pod',
  name: 'web',
  reason: 'FailedScheduling',
  message: '',
  at: minutesAgo(1),
};
const waiting = { names: ['shop/web'], since: minutesAgo(20), latest: said };
const full = { type: 'size-limit', of: 'group', groups: [{ name: 'workers', maxSize: 3 }], said, waiting };
const stalled = (why, more = {}) =>
  failing({
    type: 'autoscaler-stalled',
    why,
    said: '',
    autoscaler: { ...SCALER, discoveryTags: [['k8s.io/cluster-autoscaler/enabled']], ...more },
    scalingGroups: [{ name: 'workers', tags: {} }],
  });
const poolWith = (...condition) =>
  failing(
    {
      type: 'node-pool',
      kind: 'EC2NodeClass',
      nodeClass: 'default',
      launcher: SCALER,
      failing: [aCondition(...condition)],
    },
    KARPENTER,
  );

export const LAUNCH_EXAMPLES = {
  'launch/kms-key': [activity('Client.InvalidKMSKey.InvalidState')],
  'launch/no-capacity': [
    activity('InsufficientFreeAddressesInSubnet', MANAGED),
    activity('VcpuLimitExceeded'),
    failing(
      { type: 'node-claim', claim: 'batch-1', reason: 'InsufficientCapacityError', message: 'None is left.' },
      KARPENTER,
    ),
  ],
  'launch/node-class-not-ready': [
    nodeClass('EC2NodeClass', KARPENTER),
    nodeClass('NodeClass', AUTO_MODE),
    nodeClass('NodeClass', AUTO_MODE, 'UnauthorizedNodeRole'),
    nodeClass('EC2NodeClass', KARPENTER, 'New'),
  ],
  'launch/suspended': [failing({ type: 'launch-suspended', scalingGroup: 'workers', reason: '' })],
  'launch/pool-not-ready': [
    poolWith('NodeClassReady', 'False', { reason: 'NodeClassNotFound' }),
    poolWith('ValidationSucceeded', 'Unknown'),
    failing({ type: 'pool-unserved', kind: 'EC2NodeClass', nodeClass: 'default', waiting }, KARPENTER),
    poolWith('NodeRegistrationHealthy', 'False'),
    failing({ type: 'pool-warning', event: { ...said, reason: 'NoCompatibleInstanceTypes' } }, KARPENTER),
  ],
  'launch/at-limit': [
    failing({ type: 'pool-limit', limits: [], waiting }, KARPENTER),
    failing(full),
    failing(full, MANAGED),
  ],
  'launch/no-template-tag': [
    failing({ type: 'template-lacks', resource: 'ephemeral-storage', scalingGroups: ['workers'], waiting }),
  ],
  'launch/no-groups': [stalled('no-groups'), stalled('no-groups', { region: 'us-east-1' })],
  'launch/autoscaler-stalled': [stalled('unhealthy'), stalled('silent')],
  'launch/group-unhealthy': [
    failing({ type: 'scale-up', scalingGroup: 'workers', reason: 'FailedToScaleUpGroup', message: 'It failed.' }),
    failing({ type: 'deleted-claim', claim: 'batch-1', reason: 'New', message: 'It failed.' }, KARPENTER),
    issue('group', 'Ec2LaunchTemplateNotFound'),
    issue('cluster', 'Ec2SubnetNotFound'),
    failing({ type: 'died-at-launch', instanceId: INSTANCE_ID, code: 'Server.InternalError', message: 'It failed.' }),
  ],
};
