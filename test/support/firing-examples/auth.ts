import { aNode, anInstance, aSuspect, minutesAgo } from '../builders.js';
import { anAwsAuth, anEntry, aRefusal, aRole, aRow, aVpcDns, DNS_NAME, goneSilent } from '../identity.js';
import { inCluster, launchedWith } from '../vpc.js';

import { AUTO_MODE, identity, KARPENTER, MANAGED, OTHER_DHCP_OPTIONS, on } from './parts.js';

const unmapped = { accessEntry: null, awsAuth: anAwsAuth() };
const configMapOnly = inCluster({ authenticationMode: 'CONFIG_MAP' });
const asked = (state) => ({
  certificateRequests: [
    { name: 'csr-1', createdAt: minutesAgo(10), nodeName: DNS_NAME, requestedBy: 'bootstrap', state },
  ],
});
const nameless = { controlPlaneLog: [aRefusal('empty-name', { username: 'system:node:' })] };
const officeDns = { vpcDns: aVpcDns({ domainName: 'corp.example', otherOptions: OTHER_DHCP_OPTIONS }) };

export const AUTH_EXAMPLES = {
  'auth/no-instance-role': [
    identity({ instanceProfile: null }),
    identity({ instanceProfile: { name: 'shop-workers', role: null } }),
    identity({ instanceProfile: { name: 'shop-workers', role: null } }, aSuspect(MANAGED)),
    identity({ instanceProfile: { name: 'shop-workers', role: aRole({ trustsEc2: false }) } }),
  ],
  'auth/role-not-mapped': [
    identity(unmapped),
    identity(unmapped, aSuspect(AUTO_MODE)),
    identity(unmapped, configMapOnly),
    identity({ ...unmapped, awsAuth: null }, configMapOnly),
  ],
  'auth/aws-auth-unreadable': [
    identity({ ...unmapped, awsAuth: { ...anAwsAuth(), rolesProblem: 'A tab is used as indentation.' } }),
  ],
  'auth/wrong-entry-type': [identity({ accessEntry: anEntry({ type: 'STANDARD' }) })],
  'auth/wrong-node-identity': [identity({ ...unmapped, awsAuth: anAwsAuth(aRow({ groups: [] })) })],
  'auth/sts-disabled': [identity({ controlPlaneLog: [aRefusal('sts-disabled')] })],
  'auth/csr-pending': [
    identity(asked('pending'), on('self-run')),
    identity(asked('pending'), on('openshift')),
    identity(asked('denied'), on('kops')),
  ],
  'name/empty-private-dns': [
    identity(nameless),
    identity(nameless, aSuspect({ ...KARPENTER, instance: anInstance({ tags: {} }) })),
    identity(nameless, aSuspect(AUTO_MODE)),
    identity(nameless, goneSilent(AUTO_MODE)),
    identity({ vpcDns: aVpcDns({ dnsHostnames: false }) }, launchedWith({ privateDnsName: '' })),
    identity({ boot: { inTreeProvider: true }, vpcDns: aVpcDns({ domainName: undefined }) }),
  ],
  'name/mismatch': [
    identity({ boot: { nodeName: 'custom', customNodeName: 'worker-1' } }),
    identity({ ...officeDns, boot: { nodeName: 'host-name' } }, on('kops')),
  ],
  'name/taken-by-stale-node': [identity({}, aSuspect({ nodes: [aNode({ instanceId: 'i-02' })] }))],
};
