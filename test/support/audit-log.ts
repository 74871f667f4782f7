// Requests from a cluster's audit log, and an example for each command that a rule about them prints.
import { aNode, aSuspect, minutesAgo } from './builders.js';
import { withoutNetwork } from './identity.js';
import { aDaemonSet, aPod, podEvidence } from './pods.js';
import { causeOf } from './verdict.js';

const CNI_USER = 'system:serviceaccount:kube-system:aws-node';
export const KARPENTER_USER = 'system:serviceaccount:kube-system:karpenter';
export const BY_WEBHOOK = { code: 400, message: 'admission webhook "labels.example.com" denied the request: no team' };

export const aRequest = (overrides = {}) => ({
  at: minutesAgo(2),
  user: CNI_USER,
  verb: 'list',
  resource: 'cninodes.vpcresources.k8s.aws',
  code: 403,
  message: 'cninodes.vpcresources.k8s.aws is forbidden: User cannot list resource "cninodes" at the cluster scope',
  ...overrides,
});
export const twice = (overrides = {}) => [aRequest({ at: minutesAgo(7), ...overrides }), aRequest(overrides)];

export const cniRefused = (overrides = {}) =>
  podEvidence({ daemonSets: [aDaemonSet({ ready: 0 })], pods: [aPod()], workloadRefusals: twice(), ...overrides });

export const patchesBy = (user) => ({ nodeRefusals: twice({ ...BY_WEBHOOK, user, verb: 'patch', resource: 'nodes' }) });

export function taintedWith(key) {
  const taint = { key, effect: 'NoExecute' };
  return aSuspect({ kind: 'not-usable', node: aNode({ taints: [taint] }), blockers: [{ type: 'taint', taint }] });
}

const example =
  (evidence, suspect) =>
  (rule, change = {}) =>
    causeOf(rule, evidence, aSuspect({ ...suspect, ...change }));

export const AUDIT_LOG_EXAMPLES = {
  'pods/api-refused': [example(cniRefused(), withoutNetwork())],
  'usable/update-refused': [example(patchesBy(KARPENTER_USER), taintedWith('karpenter.sh/unregistered'))],
  'node/deleted': [
    example(
      { nodeDeletions: [aRequest({ user: 'alice', verb: 'delete', resource: 'nodes', name: 'ip-1', code: 200 })] },
      aSuspect({ kind: 'left-cluster' }),
    ),
  ],
};
