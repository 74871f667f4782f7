import type { Bootstrap } from '../../model/evidence/boot.js';
import { minorOf } from '../../model/fleet.js';
import { fixOf } from '../../text/fix.js';
import { runsOf } from '../../user-data/profile.js';
import { defineRule } from '../rule.js';
import { capitalised, consoleEvidence, imageEvidence, ownsUserData, userDataOf } from './boot-signs.js';
import {
  AWS_PROVIDER_REMOVED_MINOR,
  DOCKER_REMOVED_MINOR,
  isReservedLabel,
  LABELS_RESERVED_MINOR,
  REMOVED_FEATURE_GATES,
  REMOVED_FLAGS,
} from './kubelet-versions.js';
import { replaceStep, showUserDataSteps } from './user-data-fixes.js';

interface Problem {
  /** Follows "The user data …". */
  text: string;
  remedy: string;
  /** The first minor version that it stops. */
  fromMinor: number;
}

const dropped = (what: string, fromMinor: number | undefined, remedy = `Remove ${what}.`): Problem[] =>
  fromMinor === undefined
    ? []
    : [{ text: `passes ${what}, which is gone from Kubernetes 1.${fromMinor} on`, remedy, fromMinor }];

function problemsOf({ kubelet, containerRuntime, strayOption }: Bootstrap): Problem[] {
  const always = (text: string, remedy: string): Problem => ({ text, remedy, fromMinor: 0 });
  const docker = [containerRuntime, kubelet.containerRuntime].find((runtime) => runtime?.startsWith('docker'));
  const unknownRuntime = containerRuntime && !/^(containerd|dockerd)$/.test(containerRuntime);
  return [
    ...kubelet.labels.filter(isReservedLabel).map((label) => ({
      text: `gives the kubelet the reserved label ${label}, on which it exits`,
      remedy: `Remove label ${label}, or move it under node.kubernetes.io/ or a domain of your own. Only something other than the kubelet, such as kubectl label, may set it.`,
      fromMinor: LABELS_RESERVED_MINOR,
    })),
    ...(docker
      ? dropped(
          `--container-runtime ${docker}`,
          DOCKER_REMOVED_MINOR,
          'Remove --container-runtime: containerd is the only runtime.',
        )
      : []),
    ...kubelet.flags.flatMap((flag) => dropped(`the kubelet flag --${flag}`, REMOVED_FLAGS.get(flag))),
    ...kubelet.featureGates.flatMap((gate) => dropped(`the feature gate ${gate}`, REMOVED_FEATURE_GATES.get(gate))),
    ...(kubelet.cloudProvider === 'aws'
      ? dropped('--cloud-provider=aws', AWS_PROVIDER_REMOVED_MINOR, 'Use --cloud-provider=external.')
      : []),
    ...kubelet.invalid.map((phrase) => always(`makes the kubelet exit: ${phrase}`, `Correct it: ${phrase}.`)),
    ...(kubelet.registersNode === false
      ? [always('tells the kubelet not to register', 'Remove --register-node=false.')]
      : []),
    ...(unknownRuntime
      ? [always(`asks bootstrap.sh for the unknown runtime ${containerRuntime}`, 'Remove --container-runtime.')]
      : []),
    ...(strayOption
      ? [
          always(
            `passes ${strayOption} in a form that bootstrap.sh does not know, and takes for the cluster's name`,
            `Put the cluster's name first, and give each option its value as a separate word, without "=".`,
          ),
        ]
      : []),
  ];
}

export const kubeletFlags = defineRule({
  id: 'boot/kubelet-flags',
  stage: 'user-data',
  kinds: ['never-registered'],
  cause: 'A reserved label, or a kubelet or bootstrap.sh flag that this version has dropped.',
  why:
    'The kubelet exits on a label in kubernetes.io or k8s.io that it may not set, and on a flag or feature gate that ' +
    'it does not know. It says so only in its journal, so the console looks clean. Labels under node.kubernetes.io, ' +
    "the topology labels and taints are allowed. The AMI's version counts, not the cluster's.",
  needs: ['boot'],
  uses: ['userData', 'console', 'controlPlaneLog'],
  appliesTo: ownsUserData,
  check({ userData, boot, console: lines = [], controlPlaneLog = [] }, suspect) {
    const minor = boot.kubeletMinor ?? minorOf(suspect.cluster.version);
    const runs = runsOf(userData, boot);
    const byRun = runs.map((run) =>
      problemsOf(run).filter(({ fromMinor }) => fromMinor <= (minor ?? LABELS_RESERVED_MINOR)),
    );
    const problems = (byRun.find((found) => found.length > 0) ?? []).slice(0, 5);
    const seen = [
      ...consoleEvidence(lines.filter(({ topic }) => topic === 'kubelet-flags')),
      ...controlPlaneLog
        .filter(({ refusal, about }) => refusal === 'label' && about === 'instance')
        .slice(-1)
        .map(({ text }) => `Audit log: ${text}`),
    ];
    const [first] = problems;
    if (!first && seen.length === 0) return userData ? undefined : { undecided: 'User data could not be read.' };

    // A custom AMI's kubelet may be older than the cluster.
    const versionKnown =
      boot.kubeletMinor !== undefined || problems.some(({ fromMinor }) => fromMinor <= LABELS_RESERVED_MINOR);
    const sure = versionKnown && !runs.some((run) => run.conditional);
    const everyRun = byRun.every((found) => found.length > 0);
    return {
      confidence: seen.length > 0 || (sure && everyRun) ? 'confirmed' : everyRun ? 'likely' : 'possible',
      summary: first
        ? `${capitalised(userDataOf(suspect))} ${first.text}.`
        : `The kubelet of ${suspect.instance.id} is started with a flag or label that is refused.`,
      evidence: [...problems.map(({ text }) => `User data ${text}`), imageEvidence(boot, suspect), ...seen],
      fix: fixOf(
        ...(first ? problems.map(({ remedy }) => remedy) : ['Remove the flag or label that the refusal names.']),
        ...showUserDataSteps(suspect),
        replaceStep(suspect),
      ),
      blames: seen.length > 0 ? undefined : ['userData', 'image'],
    };
  },
});
