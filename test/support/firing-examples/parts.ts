import { aCluster, aSuspect, minutesAgo } from '../builders.js';
import { aRole, healthyEvidence } from '../identity.js';
import { bootCause } from '../user-data.js';
import { causeOf } from '../verdict.js';

/** An example takes its rule, and what should differ in the suspect, and gives the cause. */
export const given =
  (defaults) =>
  (evidence, suspect = aSuspect()) =>
  (rule, change = {}) =>
    causeOf(rule, defaults(evidence), aSuspect({ ...suspect, ...change }));

export const identity = given(healthyEvidence);

export const booted =
  (machine) =>
  (rule, change = {}) =>
    bootCause(rule, { ...machine, ...change });

export const AUTO_MODE = { group: { name: 'general-purpose', type: 'auto-mode' } };

export const KARPENTER = { group: { name: 'batch', type: 'karpenter' } };

export const MANAGED = {
  group: {
    name: 'system',
    type: 'managed',
    managed: { name: 'system', roleArn: aRole().arn, subnetIds: ['subnet-0a'] },
  },
};

export const on = (flavour, more = {}) => aSuspect({ cluster: aCluster({ flavour }), ...more });

export const stuck = (fault, more = {}) =>
  aSuspect({ kind: 'cannot-launch', instance: undefined, faults: [{ at: minutesAgo(5), ...fault }], ...more });

export const failing = (fault, more = {}) => identity({}, stuck(fault, more));

export const SCALER = {
  product: 'cluster-autoscaler',
  namespace: 'kube-system',
  name: 'scaler',
  image: 'scaler:v1.33.0',
};

export const OTHER_DHCP_OPTIONS = {
  'ntp-servers': ['10.0.0.4', '10.0.0.5'],
  'netbios-name-servers': ['10.0.0.6'],
  'netbios-node-type': ['2'],
  'ipv6-address-preferred-lease-time': ['3600'],
};
