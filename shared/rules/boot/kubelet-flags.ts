import { PROBED_VERSIONS } from '../../analysis/user-data/kubelet-releases.js';
import { runsOf } from '../../analysis/user-data/profile.js';
import type { Bootstrap } from '../../model/boot.js';
import { minorOf } from '../../model/fleet.js';
import { machineLabel } from '../../model/suspect.js';
import { fixOf } from '../../text/fix.js';
import { capitalised } from '../../text/words.js';
import { BOOT_KINDS } from '../kinds.js';
import { defineRule } from '../rule.js';
import { consoleEvidence, imageEvidence, ownsUserData, userDataOf } from './boot-signs.js';
import { judgeByVersion, type KubeletProblem } from './kubelet-versions.js';
import { replaceStep, showUserDataSteps } from './user-data-fixes.js';

const MAX_PROBLEMS = 5;
/** An older kubelet starts with a malformed label, and leaves it to the API server to refuse. */
const LABELS_CHECKED_MINOR = 25;

/** `*` stands for a name that could not be worked out. */
const ALLOWED_LABEL =
  /^(kubernetes\.io\/(hostname|arch|os|\*)|beta\.kubernetes\.io\/(arch|os|instance-type|\*)|(failure-domain\.beta|topology)\.kubernetes\.io\/(zone|region|\*)|([^/]+\.)?(node|kubelet)\.kubernetes\.io\/.*)$/;

const isReservedLabel = (key: string): boolean =>
  /^([^/]+\.)?(kubernetes|k8s)\.io\//.test(key) && !ALLOWED_LABEL.test(key);

/** What stops a kubelet of any version. */
const kubeletProblems = ({ kubelet }: Bootstrap, minor = Infinity): KubeletProblem[] => [
  ...kubelet.labels.filter(isReservedLabel).map((label) => ({
    text: `gives the kubelet the reserved label ${label}, which makes it exit`,
    remedy: `Remove label ${label}, or move it under node.kubernetes.io/ or a domain of your own. Only something other than the kubelet, such as an administrator or a controller, may set it.`,
  })),
  ...kubelet.invalid.map((phrase) => ({
    remedy: `Correct it: ${phrase}.`,
    ...(minor < LABELS_CHECKED_MINOR
      ? { text: `keeps the kubelet from registering: ${phrase}`, stage: 'authenticate' as const }
      : { text: `makes the kubelet exit: ${phrase}` }),
  })),
];

/** The kubelet starts and reaches the API server, but gets no Node. */
function registrationProblems({ kubelet }: Bootstrap): KubeletProblem[] {
  const problems = (kubelet.invalidNode ?? []).map((phrase) => ({
    text: `makes the API server refuse the Node: ${phrase}`,
    remedy: `Correct it: ${phrase}.`,
  }));
  if (kubelet.registersNode === false)
    problems.push({
      text: 'tells the kubelet not to register',
      remedy: 'Remove --register-node=false, or registerNode: false.',
    });
  return problems.map((problem) => ({ ...problem, stage: 'authenticate' }));
}

function scriptProblems({ containerRuntime, strayOption }: Bootstrap): KubeletProblem[] {
  const problems: KubeletProblem[] = [];
  if (containerRuntime && !/^(containerd|dockerd)$/.test(containerRuntime))
    problems.push({
      text: `asks bootstrap.sh for the unknown runtime ${containerRuntime}`,
      remedy: 'Remove --container-runtime.',
    });
  if (strayOption)
    problems.push({
      text: `passes ${strayOption} in a form that bootstrap.sh does not know, and reads as the cluster's name`,
      remedy: `Put the cluster's name first, and give each option its value as a separate word, without "=".`,
    });
  return problems;
}

function unitProblems(run: Bootstrap, version: Parameters<typeof judgeByVersion>[1]): KubeletProblem[] {
  const flags = run.kubelet.unitFlags?.filter((flag) => !run.kubelet.flags.includes(flag)) ?? [];
  const kubelet = { flags, labels: [], featureGates: [], invalid: [] };
  return judgeByVersion({ ...run, kubelet, containerRuntime: undefined }, version).problems.map((problem) => ({
    ...problem,
    text: `changes the kubelet's unit, and ${problem.text}`,
    unsure: true,
  }));
}

export const kubeletFlags = defineRule({
  id: 'boot/kubelet-flags',
  judges: 'spec',
  stage: 'user-data',
  kinds: BOOT_KINDS,
  reach: 'group',
  cause: 'A label, taint, flag or feature gate that this kubelet or bootstrap.sh refuses.',
  why:
    'The kubelet exits on a label in kubernetes.io or k8s.io that it is not allowed to set, on a malformed label, taint or ' +
    'value, on a flag or feature gate that it does not know, and on a locked gate set to the other value. It says so ' +
    'only in its journal, so the console looks clean. Labels under node.kubernetes.io, the topology labels and a ' +
    `label with no "=" are allowed. The AMI's version counts, not the cluster's. Flags and gates were read from real ` +
    `kubelets (${PROBED_VERSIONS}). For another version, or an AMI that does not give its own, the rule is ` +
    'unchecked unless the answer follows from those.',
  needs: ['boot'],
  uses: ['userData', 'console', 'controlPlaneLog'],
  appliesTo: ownsUserData,
  check({ userData, boot, console: lines = [], controlPlaneLog = [] }, suspect) {
    const version = {
      minor: boot.kubeletMinor,
      clusterMinor: minorOf(suspect.spec.kubernetesVersion),
      windows: boot.bootstrapper === 'windows',
    };
    const runs = runsOf(userData, boot).map((run) => {
      const { problems, doubts } = judgeByVersion(run, version);
      const own = [...scriptProblems(run), ...problems.filter(({ ofScript }) => ofScript)];
      const passed = [
        ...kubeletProblems(run, version.minor ?? version.clusterMinor),
        ...problems.filter(({ ofScript }) => !ofScript),
        ...registrationProblems(run),
        ...unitProblems(run, version),
      ];
      return {
        problems: [...own, ...passed].sort((a, b) => Number(a.unsure ?? false) - Number(b.unsure ?? false)),
        doubts,
        conditional: run.conditional,
        stops: own.length > 0 || (passed.length > 0 && !run.kubelet.mayBeDropped),
      };
    });
    const problems = (runs.find((run) => run.problems.length > 0)?.problems ?? []).slice(0, MAX_PROBLEMS);
    const printed = consoleEvidence(lines.filter(({ topic }) => topic === 'kubelet-flags'));
    const refused = controlPlaneLog
      .filter(({ refusal, about }) => refusal === 'label' && about === 'instance')
      .slice(-1)
      .map(({ text }) => `Audit log: ${text}`);
    const seen = [...printed, ...refused];
    const [first] = problems;
    if (!first && seen.length === 0) {
      const doubts = userData ? [...new Set(runs.flatMap((run) => run.doubts))] : ['User data could not be read.'];
      return doubts.length > 0 ? { undecided: doubts.slice(0, MAX_PROBLEMS).join(' ') } : undefined;
    }

    const sure = runs.every((run) => !run.conditional && run.problems.some(({ unsure }) => !unsure));
    const everyRun = runs.every((run) => run.stops);
    return {
      confidence: seen.length > 0 || (sure && everyRun) ? 'confirmed' : everyRun ? 'likely' : 'possible',
      summary: first
        ? `${capitalised(userDataOf(suspect))} ${first.text}.`
        : `The kubelet of ${machineLabel(suspect)} is started with a flag or label that is refused.`,
      evidence: [...problems.map(({ text }) => `User data ${text}`), imageEvidence(boot, suspect), ...seen],
      fix: fixOf(
        ...(first ? problems.map(({ remedy }) => remedy) : ['Remove the flag or label that the refusal names.']),
        ...showUserDataSteps(suspect),
        replaceStep(suspect),
      ),
      blames: seen.length > 0 ? undefined : ['userData', 'image', 'kubelet'],
      stage: refused.length > 0 ? 'authenticate' : first?.stage,
    };
  },
});
