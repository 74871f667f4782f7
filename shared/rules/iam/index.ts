import type { AnyRule } from '../rule.js';
import { autoscalerDenied } from './autoscaler-denied.js';
import { clusterRoleDenied } from './cluster-role-denied.js';
import { cniDenied } from './cni-denied.js';
import { imagePullDenied } from './image-pull-denied.js';
import { nodeCallDenied } from './node-call-denied.js';
import { nodeCallThrottled } from './node-call-throttled.js';

export const iamRules: AnyRule[] = [
  nodeCallDenied,
  nodeCallThrottled,
  clusterRoleDenied,
  autoscalerDenied,
  cniDenied,
  imagePullDenied,
];
