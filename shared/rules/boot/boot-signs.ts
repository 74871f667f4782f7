import { bootstrapFinished } from '../../analysis/console/finished.js';
import type { BootProfile, Bootstrapper, UserData } from '../../model/boot.js';
import type { ConsoleLine } from '../../model/console.js';
import type { Confidence } from '../../model/finding.js';
import type { SpecSuspect } from '../../model/suspect.js';

/** AWS writes an Auto Mode node's user data, so it is nobody's mistake. */
export const ownsUserData = ({ group }: SpecSuspect): boolean => group.type !== 'auto-mode';

/**
 * EKS adds the cluster's settings to a managed group's user data, unless its launch template names an AMI. It is
 * trusted to have done so until the console shows the boot failing.
 */
export const eksAddedSettings = ({ group }: SpecSuspect, lines: readonly ConsoleLine[] = []): boolean =>
  (group.managed?.amiType ?? 'CUSTOM') !== 'CUSTOM' && !lines.some(({ fatal }) => fatal);

export const consoleEvidence = (lines: readonly ConsoleLine[] = []): string[] =>
  lines
    .filter(({ fatal }) => fatal)
    .slice(0, 2)
    .map(({ text }) => `Console: ${text}`);

export const imageEvidence = ({ imageName }: BootProfile, { spec }: SpecSuspect): string =>
  spec.upgradedTo
    ? `After the upgrade, an AMI for Kubernetes ${spec.upgradedTo} replaces ${imageName ?? (spec.imageId || "today's")}`
    : `AMI ${spec.imageId}${imageName ? ` is ${imageName}` : ' could not be described'}`;

/** Where a group's AMI, instance types and security groups are set. */
export function placeOfSettings({ group, spec }: SpecSuspect): string {
  if (group.type === 'karpenter') return `the EC2NodeClass or the requirements of node pool ${group.name}`;
  if (group.type === 'auto-mode') return `the NodeClass of node pool ${group.name}`;
  return `${spec.launchTemplate ? `launch template ${spec.launchTemplate.id}, or ` : ''}the settings of group ${group.name}`;
}

/** "the user data of launch template lt-… (version 3)". */
export function userDataOf({ group, spec, instance }: SpecSuspect): string {
  if (group.type === 'karpenter') {
    return `the user data of the EC2NodeClass for node pool ${group.name}`;
  }
  const template = spec.launchTemplate;
  return template
    ? `the user data of launch template ${template.id} (version ${template.version})`
    : `the user data of ${group.type === 'none' && instance ? instance.id : `group ${group.name}`}`;
}

export const BOOTSTRAPPER_TITLES: Record<Bootstrapper, string> = {
  nodeadm: 'nodeadm (AL2023)',
  'bootstrap.sh': 'bootstrap.sh (AL2)',
  bottlerocket: 'Bottlerocket',
  windows: 'Windows',
  kops: 'kops',
  kubeadm: 'kubeadm',
  ignition: 'Ignition',
};

/**
 * How far to trust a reading that says the bootstrapper cannot have run. A custom AMI may bootstrap itself, and so may
 * a script that cannot be followed: then it takes a failure on the console. Absent when the console refutes it.
 */
export function confidenceOfAbsence(
  boot: BootProfile,
  userData: Pick<UserData, 'opaque'>,
  lines: readonly ConsoleLine[] = [],
): Confidence | undefined {
  if (bootstrapFinished(lines)) return undefined;
  const certain = (boot.imageKind === 'node' || boot.imageKind === 'plain') && !userData.opaque;
  if (certain) return 'confirmed';
  // Any other named failure is a cause of its own.
  const fatal = lines.filter((line) => line.fatal);
  const fits = ({ topic, sign }: ConsoleLine) => topic === 'no-config' || topic === 'wrong-format' || sign === 'failed';
  return fatal.length > 0 && fatal.every(fits) ? 'likely' : 'possible';
}
