// Specs that have not launched, and the evidence that only they have.
import { bootProfile } from '../../shared/analysis/user-data/profile.js';
import { aCluster, aSuspect } from './builders.js';
import { aRole, aVpcCni } from './identity.js';
import { factsOf, nodeConfig } from './user-data.js';
import { causeOf } from './verdict.js';

const AL2023 = 'amazon-eks-node-al2023-x86_64-standard-1.33-v20260801';
export const WINDOWS = 'Windows_Server-2022-English-Core-EKS_Optimized-1.33-2026.08.12';
export const CNI_IMAGE = {
  name: '602401143452.dkr.ecr.eu-west-1.amazonaws.com/amazon-k8s-cni',
  account: '602401143452',
};

export const aSubnetWith = (freeAddresses, id = 'subnet-0a', zone = 'eu-west-1a') => ({
  id,
  zone,
  cidr: '10.0.16.0/24',
  ipv6Cidrs: [],
  freeAddresses,
});

export const aManagedGroup = (managed = {}) => ({
  name: 'workers',
  type: 'managed',
  managed: { name: 'workers', amiType: 'AL2023_x86_64_STANDARD', subnetIds: ['subnet-0a'], desiredSize: 3, ...managed },
});
export const POOL = { name: 'batch', type: 'karpenter' };

export const refusing = (action, more = {}) => ({
  nodePermissions: {
    calls: [{ action, outcome: 'denied', policy: 'identity-based policy', explicit: false, ...more }],
    cniImage: CNI_IMAGE,
  },
});

/** The evidence and the suspect for a healthy spec, apart from what is given. `image` is `null` for one that is gone. */
export function planned({
  spec = {},
  image = {},
  userData = nodeConfig(),
  group,
  plan = {},
  version = '1.33',
  now,
  ...evidence
} = {}) {
  const bare = aSuspect({ bare: true, cluster: aCluster({ version }), ...(group && { group }), ...(now && { now }) });
  const suspect = { ...bare, spec: { ...bare.spec, ...spec }, plan: { gone: [], specs: [], ...plan } };
  const ami = image && { id: suspect.spec.imageId, name: AL2023, description: '', ownerAlias: 'amazon', ...image };
  const facts = factsOf(userData);
  const boot = bootProfile(suspect, ami ?? undefined, facts);
  const healthy = {
    ...{ boot, launchBoot: boot, userData: facts, image: ami, launchImage: ami, isImageAbsent: !ami },
    typeFacts: {
      name: 'm6i.large',
      architectures: ['x86_64'],
      bootModes: [],
      needsEna: true,
      addressesPerInterface: 10,
    },
    nodeRole: aRole(),
    nodePermissions: { calls: [], cniImage: CNI_IMAGE },
    cnis: [aVpcCni()],
    ...{ launchSubnet: aSubnetWith(200), subnets: [aSubnetWith(200)], clusterSubnets: [aSubnetWith(200)] },
    absentNetwork: [],
  };
  return [{ ...healthy, ...evidence }, suspect];
}

const foreseen = (given) => (rule) => causeOf(rule, ...planned(given));
const lacking = (what, group) => foreseen({ group, plan: { gone: [{ what, name: 'workers' }] } });

export const BEFORE_LAUNCH_EXAMPLES = {
  'launch/template-gone': [lacking('launch template'), lacking('node class', POOL)],
  'launch/image-gone': [foreseen({ image: null }), foreseen({ image: { state: 'disabled' } })],
  'launch/network-gone': [foreseen({ absentNetwork: ['sg-0a'] })],
  'launch/no-image-for-version': [
    foreseen({ group: POOL, spec: { imageChoice: { by: 'alias', name: 'al2@latest' }, upgradedTo: '1.33' } }),
  ],
  'launch/no-room-to-update': [foreseen({ group: aManagedGroup(), subnets: [aSubnetWith(12)] })],
  'launch/no-room-to-upgrade': [foreseen({ plan: { upgradedFrom: '1.32' }, clusterSubnets: [aSubnetWith(4)] })],
  'launch/image-going-private': [
    foreseen({ image: { name: WINDOWS }, spec: { platform: 'windows', imageChoice: { by: 'id' } } }),
  ],
};
