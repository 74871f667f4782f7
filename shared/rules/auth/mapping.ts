import type { AccessEntry, AwsAuth, AwsAuthRow, NodeRole } from '../../model/access.js';
import type { BootProfile } from '../../model/boot.js';
import type { Confidence } from '../../model/finding.js';
import type { Cluster } from '../../model/fleet.js';
import { pathlessArn, sameRole } from '../../model/role-arn.js';
import type { SpecSuspect } from '../../model/suspect.js';
import { machineLabel } from '../../model/suspect.js';
import { isSilent } from '../node/states.js';

export const DNS_NAME_USER = 'system:node:{{EC2PrivateDNSName}}';
const SESSION_USER = 'system:node:{{SessionName}}';
export const WINDOWS_GROUP = 'eks:kube-proxy-windows';

/** A kubelet that still posts its status is authenticated, whatever the settings seem to say. */
export const mayBeLockedOut = (suspect: SpecSuspect): boolean => suspect.cluster.flavour === 'eks' && isSilent(suspect);

export const readsAwsAuth = (cluster: Cluster): boolean => cluster.eks?.authenticationMode !== 'API';
export const readsEntries = (cluster: Cluster): boolean => cluster.eks?.authenticationMode !== 'CONFIG_MAP';

/** A role that was guessed confirms nothing. */
export const sureOf = (role: NodeRole): Confidence => (role.guessedFrom ? 'likely' : 'confirmed');

export const isStale = (entry: AccessEntry, role: NodeRole): boolean =>
  entry.createdAt !== undefined && role.createdAt !== undefined && entry.createdAt < role.createdAt;

/** The row that the authenticator takes: it compares in lower case, keeps the last duplicate, and tries `mapRoles` first. */
export function rowFor(role: NodeRole, awsAuth: AwsAuth | null | undefined): AwsAuthRow | undefined {
  const wanted = pathlessArn(role.arn)?.toLowerCase();
  const rows = awsAuth?.rows.filter((row) => !row.wrongKey && row.arn.toLowerCase() === wanted) ?? [];
  return rows.findLast((row) => row.section === 'mapRoles') ?? rows.at(-1);
}

/** A row that would be the role's but for a path in its ARN. */
export const rowWithPath = (role: NodeRole, awsAuth: AwsAuth | null | undefined): AwsAuthRow | undefined =>
  awsAuth?.rows.findLast((row) => !row.wrongKey && /:role\/.*\//i.test(row.arn) && sameRole(row.arn, role.arn));

/** Whether the kubelet's name is the instance id or the private DNS name, where that is known. */
export function namingOf({ group, node, instance }: SpecSuspect, boot: BootProfile | undefined) {
  if (group.type === 'auto-mode' || (node && node.name === instance?.id)) return 'instance-id';
  if (node && node.name === instance?.privateDnsName) return 'private-dns';
  if (boot?.nodeName === 'host-name' || boot?.nodeName === 'reverse-dns') return 'private-dns';
  return boot?.nodeName === 'custom' ? undefined : boot?.nodeName;
}

/** What makes the kubelet take the instance id for its name. */
export function namerOf({ group }: SpecSuspect, boot: BootProfile | undefined): string {
  if (group.type === 'auto-mode') return 'Auto Mode';
  if (boot?.bootstrapper === 'nodeadm')
    return 'its user data (the feature gate InstanceIdNodeName, or --hostname-override)';
  return boot?.bootstrapper === 'bottlerocket' ? 'its user data (hostname-override-source)' : 'its user data';
}

export function entryTypeFor(suspect: SpecSuspect, boot: BootProfile | undefined): string {
  if (suspect.spec.platform === 'windows') return 'EC2_WINDOWS';
  return namingOf(suspect, boot) === 'instance-id' ? 'EC2' : 'EC2_LINUX';
}

export const userFor = (suspect: SpecSuspect, boot: BootProfile | undefined): string =>
  namingOf(suspect, boot) === 'instance-id' ? SESSION_USER : DNS_NAME_USER;

export const describeRole = (role: NodeRole, suspect: SpecSuspect): string =>
  role.guessedFrom
    ? `Inferred from ${role.guessedFrom === 'group' ? 'its node group' : 'another instance of its group'}: ${machineLabel(suspect)} has role ${role.arn}`
    : `${machineLabel(suspect, 'A')} authenticates with role ${role.arn}`;
