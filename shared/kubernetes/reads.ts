export interface KubeRead {
  /** The API group; empty for the core group. */
  group: string;
  version: string;
  resource: string;
  /** `any`: cluster-wide, or in a namespace that the caller names. Absent: the resource is not namespaced. */
  namespace?: 'kube-system' | 'any';
  /** Set for a get. `any`: the caller names the object. Absent: a list. */
  name?: string;
  fieldSelector?: string;
  why: string;
}

/** Every read that Rollcall makes of a cluster, beside `/version`. The RBAC manifest and the relay's allow-list come from it. */
export const KUBE_READS = {
  nodes: { group: '', version: 'v1', resource: 'nodes', why: 'The roll call' },
  awsAuth: {
    group: '',
    version: 'v1',
    resource: 'configmaps',
    namespace: 'kube-system',
    name: 'aws-auth',
    why: 'Role mappings',
  },
  certificateRequests: {
    group: 'certificates.k8s.io',
    version: 'v1',
    resource: 'certificatesigningrequests',
    why: 'Nodes that wait for approval',
  },
  daemonSets: { group: 'apps', version: 'v1', resource: 'daemonsets', namespace: 'any', why: 'Which CNI is installed' },
  deployments: {
    group: 'apps',
    version: 'v1',
    resource: 'deployments',
    namespace: 'any',
    why: 'Whether the autoscaler runs',
  },
  serviceAccount: {
    group: '',
    version: 'v1',
    resource: 'serviceaccounts',
    namespace: 'any',
    name: 'any',
    why: "The CNI's and the autoscaler's IAM roles",
  },
  warnings: {
    group: '',
    version: 'v1',
    resource: 'events',
    namespace: 'any',
    fieldSelector: 'type=Warning',
    why: 'Why system pods do not start',
  },
  nodePools: { group: 'karpenter.sh', version: 'v1', resource: 'nodepools', why: 'Which node class a pool uses' },
  nodeClaims: { group: 'karpenter.sh', version: 'v1', resource: 'nodeclaims', why: 'Launches that fail' },
  ec2NodeClasses: {
    group: 'karpenter.k8s.aws',
    version: 'v1',
    resource: 'ec2nodeclasses',
    why: 'Node classes that select nothing',
  },
  autoModeNodeClasses: {
    group: 'eks.amazonaws.com',
    version: 'v1',
    resource: 'nodeclasses',
    why: 'The same, under Auto Mode',
  },
} as const satisfies Record<string, KubeRead>;

export type KubeReadName = keyof typeof KUBE_READS;

export const VERSION_PATH = '/version';

export interface KubeAddress {
  namespace?: string;
  name?: string;
}

/** The path of a read, without a query. */
export function pathOf(read: KubeRead, address: KubeAddress = {}): string {
  const namespace = read.namespace === 'any' ? address.namespace : read.namespace;
  const name = read.name === 'any' ? address.name : read.name;
  const parts = [
    ...(read.group ? ['apis', read.group] : ['api']),
    read.version,
    ...(namespace ? ['namespaces', namespace] : []),
    read.resource,
    ...(name ? [name] : []),
  ];
  return `/${parts.map(encodeURIComponent).join('/')}`;
}
