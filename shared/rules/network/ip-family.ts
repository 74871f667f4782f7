import { runsOf } from '../../analysis/user-data/profile.js';
import type { Evidence } from '../../evidence/evidence.js';
import { podsLackNetwork } from '../../model/blocker.js';
import { KINDS } from '../../model/finding.js';
import { isGone } from '../../model/fleet.js';
import { KIND_TRAITS, traitsOf } from '../../model/kinds.js';
import { isBareSpec, type SpecSuspect } from '../../model/suspect.js';
import { fixOf } from '../../text/fix.js';
import { capitalised } from '../../text/words.js';
import { ownsUserData, userDataOf } from '../boot/boot-signs.js';
import { replaceStep } from '../boot/user-data-fixes.js';
import { lacksNetwork } from '../node/states.js';
import { defineRule, type Verdict } from '../rule.js';

const TITLES = { ipv4: 'IPv4', ipv6: 'IPv6' };

/** Its Node lacks an address, a pod network or the cloud controller's approval. */
const failsOnAddresses = (suspect: SpecSuspect) =>
  lacksNetwork(suspect) ||
  podsLackNetwork(suspect) ||
  (suspect.blockers ?? []).some(
    (one) => one.type === 'system-pod' || (one.type === 'taint' && one.taint.key.includes('cloudprovider')),
  );

export const ipFamily = defineRule({
  id: 'network/ip-family',
  judges: 'spec',
  stage: 'user-data',
  kinds: KINDS.filter((kind) => KIND_TRAITS[kind].subject === 'instance' && KIND_TRAITS[kind].costsCapacity),
  reach: 'group',
  cause: "The node, its user data or the VPC CNI is set up for the other IP family than the cluster's.",
  why: 'An EKS cluster is IPv4 or IPv6 for life. bootstrap.sh assumes IPv4 when it is given the endpoint and CA, and nodeadm goes by the service CIDR. The kubelet then claims an address that the cloud controller refuses. In an IPv6 cluster, an instance needs an IPv6 address from its launch.',
  needs: [],
  uses: ['userData', 'boot', 'daemonSets', 'launchSubnet'],
  appliesTo: (suspect) =>
    suspect.cluster.eks !== undefined &&
    ownsUserData(suspect) &&
    (suspect.node ? failsOnAddresses(suspect) : isBareSpec(suspect) || suspect.cluster.eks.ipFamily === 'ipv6'),
  check: (evidence, suspect) =>
    ofInstance(suspect) ?? ofSubnet(evidence, suspect) ?? ofUserData(evidence, suspect) ?? ofCni(evidence, suspect),
});

const familyLine = ({ cluster: { name, eks } }: SpecSuspect) =>
  `Cluster ${name} has the IP family ${eks?.ipFamily}${eks?.serviceCidr ? `, and the service CIDR ${eks.serviceCidr}` : ''}`;

function ofInstance(suspect: SpecSuspect): Verdict | undefined {
  const { instance, cluster, spec } = suspect;
  if (cluster.eks?.ipFamily !== 'ipv6' || !instance || isGone(instance) || instance.ipv6Addresses.length > 0) return;
  return {
    confidence: 'likely',
    fault: 'no IPv6 address',
    reach: 'machine',
    summary: `${instance.id} has no IPv6 address, and cluster ${cluster.name} is IPv6.`,
    evidence: [familyLine(suspect), `${instance.id} was launched in ${spec.subnetId} without one`],
    fix: fixOf(
      `Give ${spec.subnetId} an IPv6 CIDR and turn on its auto-assign IPv6 address, or ask for one in the launch template.`,
      replaceStep(suspect),
    ),
    blames: ['subnet', 'userData'],
  };
}

function ofSubnet({ launchSubnet: subnet }: Partial<Evidence>, suspect: SpecSuspect): Verdict | undefined {
  const { cluster, members } = suspect;
  if (cluster.eks?.ipFamily !== 'ipv6' || !subnet || subnet.ipv6Cidrs.length > 0) return;
  return {
    // EC2 does not let a CIDR go while it is in use, so machines there put the reading in doubt.
    confidence: members.some(({ subnetId }) => subnetId === subnet.id) ? 'possible' : 'likely',
    fault: 'no IPv6 address',
    reach: 'subnet',
    subnets: [subnet.id],
    summary: `An instance in ${subnet.id} gets no IPv6 address, and cluster ${cluster.name} is IPv6.`,
    evidence: [familyLine(suspect), `${subnet.id} has no IPv6 CIDR`],
    fix: fixOf(`Give ${subnet.id} an IPv6 CIDR and turn on its auto-assign IPv6 address.`),
  };
}

function ofUserData({ userData, boot }: Partial<Evidence>, suspect: SpecSuspect): Verdict | undefined {
  const family = suspect.cluster.eks?.ipFamily;
  const runs = boot ? runsOf(userData, boot) : [];
  const given = runs[0]?.ipFamily;
  if (!family || !given || runs.some((run) => run.ipFamily !== given) || given === family) return;
  const cidr = suspect.cluster.eks?.serviceCidr ?? "the cluster's service CIDR";
  return {
    // Such a kubelet still registers.
    confidence: traitsOf(suspect).hasNode || isBareSpec(suspect) ? 'likely' : 'possible',
    fault: 'user data',
    summary: `${capitalised(userDataOf(suspect))} sets the node up for ${TITLES[given]}, and cluster ${suspect.cluster.name} is ${TITLES[family]}.`,
    evidence: [familyLine(suspect)],
    fix: fixOf(
      boot?.bootstrapper === 'nodeadm'
        ? `Set spec.cluster.cidr in the NodeConfig to ${cidr}.`
        : `Give bootstrap.sh --ip-family ${family}${family === 'ipv6' ? ` and --service-ipv6-cidr with ${cidr}` : ''}.`,
      replaceStep(suspect),
    ),
    blames: ['userData'],
  };
}

function ofCni({ daemonSets }: Partial<Evidence>, suspect: SpecSuspect): Verdict | undefined {
  const cni = daemonSets?.find(({ isVpcCni, unavailable }) => isVpcCni && unavailable > 0);
  const setting = cni?.settings.ENABLE_IPv6;
  const isIpv6 = suspect.cluster.eks?.ipFamily === 'ipv6';
  if (!suspect.node || !cni || !setting || /^(true|1)$/i.test(setting) === isIpv6) return;
  return {
    confidence: 'likely',
    stage: 'ready',
    fault: 'CNI',
    summary: `DaemonSet ${cni.namespace}/${cni.name} has ENABLE_IPv6=${setting}, and cluster ${suspect.cluster.name} is ${isIpv6 ? 'IPv6' : 'IPv4'}.`,
    evidence: [familyLine(suspect), `It is unavailable on ${cni.unavailable} of ${cni.desired} nodes`],
    fix: fixOf(
      `Set ENABLE_IPv6=${isIpv6} and ENABLE_IPv4=${!isIpv6}${isIpv6 ? ', with ENABLE_PREFIX_DELEGATION=true,' : ''} in the add-on or chart that manages the VPC CNI.`,
    ),
  };
}
