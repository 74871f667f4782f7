export type Bootstrapper = 'nodeadm' | 'bootstrap.sh' | 'bottlerocket' | 'windows' | 'kops' | 'kubeadm' | 'ignition';

/** Chosen, redacted fields of an instance's user data. Never the whole. */
export interface UserData {
  /** Equal for equal user data. */
  digest: string;
  /** `no` only when all of it was understood and none of it joins a cluster. */
  joins: 'yes' | 'no' | 'unknown';
  /** The cluster that it joins, where that could be worked out. */
  clusterName?: string;
}

/** How the machine boots, from its AMI and user data together. Whatever cannot be worked out is absent. */
export interface BootProfile {
  os?: 'al2' | 'al2023' | 'bottlerocket' | 'windows' | 'ubuntu' | 'rhcos';
  bootstrapper?: Bootstrapper;
  /** The release of an EKS-optimised AMI: 20230501. */
  amiRelease?: number;
  /** Where the kubelet's node name comes from. `custom` is an override that is none of the others. */
  nodeName?: 'private-dns' | 'instance-id' | 'host-name' | 'custom';
  /** The name, when an override spells it out. */
  customNodeName?: string;
  /** Whether booting depends on these calls. */
  callsDescribeInstances?: boolean;
  callsDescribeCluster?: boolean;
  /** Whether any proxy is configured, which makes network paths unknowable. Absent when user data was not read. */
  usesProxy?: boolean;
  /** The API server that user data points at. */
  apiHost?: string;
  apiPort?: number;
}

export type ConsoleSign =
  /** The bootstrapper ran to its end. */
  | 'finished'
  /** A unit or script failed, with no reason given. */
  | 'failed'
  /** PrivateDnsName was empty, denied or out of reach: the console cannot tell which. */
  | 'no-private-dns-name'
  | 'no-credentials'
  | 'denied'
  | 'throttled'
  | 'timeout'
  | 'dns-failure'
  /** Any other failure that says what went wrong. */
  | 'specific-failure';

/** A recognised console line, redacted and short. */
export interface ConsoleLine {
  sign: ConsoleSign;
  text: string;
}

export interface BootEvidence {
  userData: UserData;
  /** Never missing. */
  boot: BootProfile;
  /** In console order. */
  console: ConsoleLine[];
}
