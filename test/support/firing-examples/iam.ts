import { refusing } from '../before-launch.js';
import { aTrailEvent, minutesAgo } from '../builders.js';
import { aDeniedCall, aVpcCni, onNodeRole, onOwnRole, withoutNetwork } from '../identity.js';
import { aSubnet } from '../vpc.js';

import { failing, identity, KARPENTER, SCALER, stuck } from './parts.js';

const refusedBy = (because) =>
  identity({ trail: [aDeniedCall('ec2:DescribeInstances', { because })], ...refusing('ec2:DescribeInstances') });
const shortOf = (errorCode) =>
  identity(
    { trail: [aTrailEvent({ action: 'ec2:CreateNetworkInterface', outcome: 'failed', errorCode })] },
    withoutNetwork(),
  );
const refusedPod = (message) =>
  identity(
    {
      systemWarnings: [
        {
          at: minutesAgo(1),
          reason: 'FailedCreate',
          kind: 'DaemonSet',
          namespace: 'kube-system',
          name: 'aws-node',
          message,
        },
      ],
    },
    withoutNetwork(),
  );
const scalerRefused = (action) =>
  identity(
    { autoscalerCalls: { 'kube-system/scaler': onOwnRole('scaler', aDeniedCall(action)) } },
    stuck({ type: 'autoscaler-down', autoscaler: SCALER }),
  );

export const IAM_EXAMPLES = {
  'iam/node-call-denied': [
    'because no identity-based policy allows it',
    'with an explicit deny in an identity-based policy',
    'with an explicit deny in a service control policy',
    'with an explicit deny in a resource control policy',
    'because no permissions boundary allows it',
    'because no VPC endpoint policy allows it',
  ].map(refusedBy),
  'iam/node-call-throttled': [
    identity({ trail: [aTrailEvent({ outcome: 'throttled', errorCode: 'RequestLimitExceeded' })] }),
  ],
  'iam/cluster-role-denied': [identity({ controlPlaneCalls: [aDeniedCall('ec2:DescribeInstances')] })],
  'iam/cni-denied': [identity({ cniCalls: onNodeRole(aDeniedCall('ec2:AssignIpv6Addresses')) }, withoutNetwork())],
  'iam/image-pull-denied': [
    identity(
      { trail: [aDeniedCall('ecr:GetAuthorizationToken')], ...refusing('ecr:GetAuthorizationToken') },
      withoutNetwork(),
    ),
  ],
  'iam/autoscaler-denied': [
    scalerRefused('ec2:DescribeInstanceTypes'),
    scalerRefused('sts:AssumeRoleWithWebIdentity'),
    failing(
      {
        type: 'node-claim',
        claim: 'batch-1',
        reason: 'Unauthorized',
        message: 'not authorized to perform: iam:PassRole',
      },
      KARPENTER,
    ),
  ],
  'cni/missing': [
    identity({ cnis: [] }, withoutNetwork()),
    identity({ cnis: [aVpcCni({ desired: 0 })] }, withoutNetwork()),
  ],
  'cni/no-addresses': [
    shortOf('InsufficientFreeAddressesInSubnet'),
    shortOf('NetworkInterfaceLimitExceeded'),
    identity({ subnet: aSubnet('subnet-workers', '10.0.16.0/20', { freeAddresses: 0 }) }, withoutNetwork()),
  ],
  'cni/webhook-blocks-pods': [
    refusedPod('failed calling webhook "check.example.com"'),
    refusedPod("ValidatingAdmissionPolicy 'no-root' denied the request"),
  ],
};
