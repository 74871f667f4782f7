import { bootstrapFinished } from '../../analysis/console/finished.js';
import { runsOf } from '../../analysis/user-data/profile.js';
import type { BootProfile, Bootstrap, Bootstrapper, ClusterField, UserData, UserDataFault } from '../../model/boot.js';
import type { ConsoleLine } from '../../model/console.js';
import type { SpecSuspect } from '../../model/suspect.js';
import { fixOf } from '../../text/fix.js';
import { capitalised, listOf } from '../../text/words.js';
import { BOOT_KINDS } from '../kinds.js';
import { defineRule } from '../rule.js';
import { consoleEvidence, eksAddedSettings, ownsUserData, userDataOf } from './boot-signs.js';
import { clusterSettingsSteps, replaceStep, showUserDataSteps } from './user-data-fixes.js';

interface Problem extends Omit<UserDataFault, 'stops'> {
  /** The bootstrapper lets it through, and the kubelet fails on it. */
  passes?: boolean;
}

const FIELD_NAMES: Partial<Record<Bootstrapper, Partial<Record<ClusterField, string>>>> = {
  nodeadm: {
    name: 'spec.cluster.name',
    endpoint: 'spec.cluster.apiServerEndpoint',
    ca: 'spec.cluster.certificateAuthority',
    cidr: 'spec.cluster.cidr',
  },
  'bootstrap.sh': {
    name: "bootstrap.sh's cluster name",
    endpoint: '--apiserver-endpoint',
    ca: '--b64-cluster-ca',
    cidr: '--service-ipv6-cidr',
  },
  bottlerocket: {
    name: 'settings.kubernetes.cluster-name',
    endpoint: 'settings.kubernetes.api-server',
    ca: 'settings.kubernetes.cluster-certificate',
  },
  windows: { endpoint: '-APIServerEndpoint', ca: '-Base64ClusterCA' },
};

const FORMS: Record<ClusterField, string> = { name: 'a name', endpoint: 'an HTTPS URL', ca: 'base64', cidr: 'a CIDR' };

function readerOf({ bootstrapper }: BootProfile, runs: Bootstrap[]): UserDataFault['stops'][number] {
  if (bootstrapper === 'nodeadm') return runs.some((run) => run.fromFile) ? 'cloud-init' : 'nodeadm';
  return bootstrapper === 'bottlerocket' || bootstrapper === 'windows' || bootstrapper === 'ignition'
    ? bootstrapper
    : 'cloud-init';
}

function fieldProblems(run: Bootstrap, suspect: SpecSuspect, lines: ConsoleLine[]): Problem[] {
  const { name, eks } = suspect.cluster;
  const values = { name, endpoint: eks?.endpoint, ca: undefined, cidr: eks?.serviceCidr };
  const nameOf = (field: ClusterField) => FIELD_NAMES[run.bootstrapper]?.[field] ?? `the ${field}`;
  const set = (fields: ClusterField[]) =>
    `Set ${listOf(
      fields.map((field) => `${nameOf(field)} to ${values[field] ?? "the cluster's own"}`),
      4,
    )}.`;
  const missing = eksAddedSettings(suspect, lines) ? [] : run.missing;
  const absent = `${listOf(missing.map(nameOf), 4)} ${missing.length === 1 ? 'is' : 'are'} missing`;
  return [
    ...run.malformed.map((field) => ({
      sure: true,
      problem: `${nameOf(field)} is not ${FORMS[field]}`,
      remedy: set([field]),
      passes: field === 'endpoint',
    })),
    ...(missing.length > 0 ? [{ sure: true, problem: absent, remedy: set(missing) }] : []),
  ];
}

/** A bootstrapper that got past a step was not stopped by anything that the step reads. */
function isDisproved({ passes, late }: Problem, lines: ConsoleLine[]): boolean {
  return !passes && bootstrapFinished(lines, late ? 'kubelet' : 'settings');
}

function problemsOf(userData: UserData, boot: BootProfile, suspect: SpecSuspect, lines: ConsoleLine[]) {
  const runs = runsOf(userData, boot);
  const reader = readerOf(boot, runs);
  const byRun = runs.map((run) => fieldProblems(run, suspect, lines));
  const ofFields = byRun.every((problems) => problems.length > 0) ? (byRun[0] ?? []) : [];
  const problems = [...userData.faults.filter(({ stops }) => stops.includes(reader)), ...ofFields].filter(
    (problem) => !isDisproved(problem, lines),
  );
  return { problems: problems.toSorted((a, b) => Number(b.sure) - Number(a.sure)), aboutFields: ofFields.length > 0 };
}

export const invalidConfig = defineRule({
  id: 'boot/invalid-config',
  judges: 'spec',
  stage: 'user-data',
  kinds: BOOT_KINDS,
  reach: 'group',
  cause: 'MIME, NodeConfig (parts merged) or TOML is malformed or incomplete.',
  why:
    'nodeadm and Bottlerocket stop at the first thing that they cannot decode, and nodeadm needs the name, endpoint, ' +
    'CA and service CIDR. cloud-init is less strict, so the same MIME can work on AL2 and fail on AL2023. A NodeConfig ' +
    'part may be incomplete when another completes it, but each must decode alone. User data is reported only when the ' +
    'program that reads it would reject it.',
  needs: ['userData', 'boot'],
  uses: ['console'],
  yieldsTo: ['boot/wrong-format'],
  appliesTo: ownsUserData,
  check({ userData, boot, console: lines = [] }, suspect) {
    const { problems, aboutFields } = problemsOf(userData, boot, suspect, lines);
    const [first] = problems;
    if (!first)
      return userData.unread && !bootstrapFinished(lines)
        ? { undecided: `Rollcall cannot read ${userData.unread}.` }
        : undefined;
    const certain = first.sure && boot.imageKind === 'node' && !userData.opaque;
    // A custom AMI, or a script that cannot be followed, may have corrected it.
    if (!certain && !first.late && bootstrapFinished(lines)) return;
    // A doubtful fault needs a failure on the console that names no other reason.
    const fatal = lines.filter((line) => line.fatal);
    const supported = fatal.length > 0 && fatal.every(({ sign, topic }) => sign === 'failed' || topic === 'no-config');

    return {
      confidence: certain ? 'confirmed' : first.sure || supported ? 'likely' : 'possible',
      summary: `${capitalised(userDataOf(suspect))} cannot be used: ${first.problem}.`,
      evidence: [...problems.slice(0, 4).map(({ problem }) => `In user data, ${problem}`), ...consoleEvidence(lines)],
      fix: fixOf(
        ...problems.slice(0, 4).map(({ remedy }) => remedy),
        ...(aboutFields ? clusterSettingsSteps(suspect.cluster) : showUserDataSteps(suspect)),
        replaceStep(suspect),
      ),
      blames: ['userData', 'image'],
    };
  },
});
