// What AWS lists: accounts, clusters, groups and instances.
import type { GroupStatus } from './autoscaling.js';
import type { LaunchSource } from './launch-template.js';
import type { Missing } from './reading.js';

/** One account in one region. */
export interface Scope {
  partition: string;
  account: string;
  accountName?: string;
  region: string;
}

export const scopeKey = (scope: Pick<Scope, 'account' | 'region'>): string => `${scope.account}/${scope.region}`;

/** A cluster's name is unique only within its account and region. */
export const clusterKey = (place: Pick<Scope, 'account' | 'region'> & { cluster?: string }): string =>
  `${scopeKey(place)}/${place.cluster ?? ''}`;

/** "production (111122223333)". */
export const accountLabel = ({ account, accountName }: Pick<Scope, 'account' | 'accountName'>): string =>
  accountName ? `${accountName} (${account})` : account;

export type Tags = Readonly<Record<string, string>>;

export interface HealthIssue {
  code: string;
  message: string;
  resourceIds: string[];
}

export interface EksDetails {
  arn: string;
  status: string;
  createdAt: number;
  endpoint?: string;
  /** Base64 of the PEM bundle, as EKS gives it. */
  certificateAuthority?: string;
  roleArn?: string;
  authenticationMode: 'CONFIG_MAP' | 'API_AND_CONFIG_MAP' | 'API';
  vpcId?: string;
  subnetIds: string[];
  clusterSecurityGroupId?: string;
  additionalSecurityGroupIds: string[];
  publicAccess: boolean;
  privateAccess: boolean;
  publicAccessCidrs: string[];
  ipFamily: 'ipv4' | 'ipv6';
  serviceCidr?: string;
  /** Of its service accounts' tokens, without `https://`. */
  oidcIssuer?: string;
  /** The control-plane log types that are switched on. */
  logTypes: string[];
  autoMode: boolean;
  issues: HealthIssue[];
}

export interface Cluster {
  scope: Scope;
  name: string;
  flavour: 'eks' | 'kops' | 'openshift' | 'cluster-api' | 'self-run';
  /** "1.33". Unknown for a self-run cluster whose API could not be read. */
  version?: string;
  tags: Tags;
  /** Present exactly when the flavour is `eks`. */
  eks?: EksDetails;
}

export interface ManagedGroup {
  name: string;
  status: string;
  version?: string;
  amiType?: string;
  roleArn?: string;
  labels: Tags;
  /** Raw: pass a value through `excerpt` before keeping it. */
  tags?: Tags;
  subnetIds: string[];
  scalingGroupNames: string[];
  desiredSize?: number;
  /** How EKS replaces its nodes. A minimal update ends the old ones first. */
  update?: { isMinimal: boolean; maxUnavailable?: number; maxUnavailablePercent?: number };
  issues: HealthIssue[];
}

export interface Group {
  name: string;
  type: 'managed' | 'karpenter' | 'auto-mode' | 'kops' | 'auto-scaling' | 'none';
  managed?: ManagedGroup;
}

export interface Instance {
  id: string;
  state: 'pending' | 'running' | 'shutting-down' | 'terminated' | 'stopping' | 'stopped';
  stateReason?: { code: string; message: string };
  type: string;
  imageId: string;
  platform: 'linux' | 'windows';
  /** `spot` or `capacity-block`, for example. Absent for On-Demand. */
  lifecycle?: string;
  /** The latest start. */
  launchedAt: number;
  /** When it was stopped or terminated, if EC2 says. */
  endedAt?: number;
  zone?: string;
  zoneId?: string;
  vpcId?: string;
  subnetId?: string;
  privateIp?: string;
  publicIp?: string;
  ipv6Addresses: string[];
  /** Empty until it runs, and once it is terminated. */
  privateDnsName: string;
  hostnameType?: 'ip-name' | 'resource-name';
  /** Of the primary interface. */
  securityGroupIds: string[];
  /** The cluster for which EKS made one of its security groups. */
  securityGroupCluster?: string;
  profileArn?: string;
  metadataDisabled: boolean;
  /** It requires IMDSv2 with a hop limit of 1, so a pod with a network of its own gets no answer. */
  metadataForHostOnly?: true;
  launchTemplate?: { id: string; version: string };
  /** Secondary addresses, prefixes or interfaces, as the VPC CNI leaves them. */
  hasCniMarks: boolean;
  /** Raw: pass a value through `excerpt` before keeping it. */
  tags: Tags;
  /**
   * A terminated instance loses its network and profile. They are put back from what was `remembered` of it, or
   * guessed from a live `sibling`; without either they stay absent, which does not mean that it had none.
   */
  restoredFrom?: 'remembered' | 'sibling';
}

/** What can be made out of an instance that EC2 listed in a form that cannot be judged. */
export interface UnreadableInstance
  extends Pick<Instance, 'tags' | 'securityGroupIds'>,
    Partial<Pick<Instance, 'id' | 'state'>> {
  missing: Missing;
}

export const isGone = (instance: Partial<Pick<Instance, 'state'>>): boolean =>
  instance.state === 'terminated' || instance.state === 'shutting-down';

/** 33 for "1.33" or "v1.33.4-eks-99d6cc0". */
export function minorOf(version: string | undefined): number | undefined {
  const minor = /^v?1\.(\d+)/.exec(version ?? '')?.[1];
  return minor === undefined ? undefined : Number(minor);
}

export interface ScalingGroup {
  name: string;
  tags: Tags;
  /** It wants more capacity than it has. */
  short: boolean;
  /** By how many instances. */
  lacking: number;
  /** It wants none, or is being deleted. */
  idle: boolean;
  subnetIds: string[];
  size?: Pick<GroupStatus, 'target' | 'minSize' | 'maxSize'>;
  hasWarmPool: boolean;
  deleting?: true;
  launchSources?: LaunchSource[];
  /** Those of `tags` that its instances get. */
  propagatedTags?: Tags;
  /** Set while its `Launch` process is suspended. */
  launchSuspension?: { reason: string; since?: number };
  /** Lifecycle states by instance id. Warm instances are not among them. */
  states: ReadonlyMap<string, string>;
}

export interface UnreadableScalingGroup extends Pick<ScalingGroup, 'tags'> {
  name?: string;
  missing: Missing;
}

export interface ScalingActivity {
  startedAt: number;
  endedAt?: number;
  description: string;
  status: string;
  message: string;
}

/** What a group's owner asks of it. */
export interface Demand {
  /** It is scaled to zero, or its limit is zero. */
  idle: boolean;
  /** Instances that it wants and does not have. Absent for a pool, which has no desired size. */
  lacking?: number;
  /** Where it launches. Empty where that is not known. */
  subnetIds: readonly string[];
}

/** By group key. A group is absent where nothing says what it wants, or that could not be read. */
export type Demands = ReadonlyMap<string, Demand>;
