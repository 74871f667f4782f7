import { contains } from '../../analysis/network/addresses.js';
import { runsOf } from '../../analysis/user-data/profile.js';
import { fixOf } from '../../text/fix.js';
import { capitalised } from '../../text/words.js';
import { ownsUserData, userDataOf } from '../boot/boot-signs.js';
import { BEFORE_LAUNCH } from '../kinds.js';
import { defineRule } from '../rule.js';

export const clusterDns = defineRule({
  id: 'network/cluster-dns',
  judges: 'spec',
  stage: 'ready',
  kinds: BEFORE_LAUNCH,
  reach: 'group',
  cause: "Pods would be given a DNS address outside the cluster's service range.",
  why: 'Such a node turns Ready, and its pods resolve no name. Given the endpoint and CA, bootstrap.sh does not ask for the service range and takes 10.100.0.10 or 172.20.0.10. nodeadm goes by the CIDR that it is given. Any other address may be a node-local cache or a resolver, and does not count.',
  needs: ['userData', 'boot'],
  appliesTo: (suspect) => suspect.cluster.eks?.ipFamily !== 'ipv6' && ownsUserData(suspect),
  check({ userData, boot }, suspect) {
    const range = suspect.cluster.eks?.serviceCidr;
    const runs = runsOf(userData, boot);
    const given = runs[0]?.clusterDns;
    const isOutside = ({ clusterDns }: (typeof runs)[number]) =>
      range && clusterDns?.every((address) => !contains(range, address));
    if (!range || !given || !runs.every(isOutside)) return;
    return {
      // An image of one's own, or a script that cannot be followed, may set the address again.
      confidence: boot.imageKind === 'node' && !userData.opaque ? 'likely' : 'possible',
      summary: `${capitalised(userDataOf(suspect))} gives pods the DNS address ${given.join(' or ')}, where no Service of cluster ${suspect.cluster.name} can be.`,
      evidence: [`The cluster's service CIDR is ${range}`],
      fix: fixOf(
        boot.bootstrapper === 'nodeadm'
          ? `Set spec.cluster.cidr in the NodeConfig to ${range}.`
          : `Give bootstrap.sh --dns-cluster-ip with the address of Service kube-dns, usually ${range.replace(/\d+\/\d+$/, '10')}.`,
      ),
    };
  },
});
