import { apiOf, fingerprintsOf, nameOf } from '../../analysis/user-data/cluster-fields.js';
import { runsOf } from '../../analysis/user-data/profile.js';
import type { SigningCa } from '../../model/access.js';
import type { Bootstrap } from '../../model/boot.js';
import { traitsOf } from '../../model/kinds.js';
import type { SpecSuspect } from '../../model/suspect.js';
import { iso, MINUTE_MS } from '../../model/time.js';
import { fixOf } from '../../text/fix.js';
import { capitalised, listOf } from '../../text/words.js';
import { ABSENT_KINDS } from '../kinds.js';
import { isSilent } from '../node/states.js';
import { defineRule } from '../rule.js';
import { consoleEvidence, ownsUserData, userDataOf } from './boot-signs.js';
import { clusterSettingsSteps, replaceStep } from './user-data-fixes.js';

interface Mismatch {
  field: 'name' | 'endpoint' | 'CA';
  text: string;
  /** It came about only after the failure began. */
  later?: boolean;
}

/** Longer than a machine takes to join. */
const JOIN_MS = 15 * MINUTE_MS;
const EKS_HOST = /\.(eks\.amazonaws\.com(\.cn)?|api\.aws|amazonwebservices\.com\.cn)$/;

/** The id and region of an EKS endpoint, which its IPv4 and dual-stack names share. */
const identityOf = (host: string) => `${host.split('.')[0]} ${/\.([a-z]{2,4}(-[a-z]+)+-\d)\./.exec(host)?.[1]}`;

/** A name of the user's own may lead anywhere, to a proxy with another certificate too. */
const isOwnName = (run: Bootstrap, actual?: string) =>
  run.api && run.api.host !== actual && !EKS_HOST.test(run.api.host);

const bundleOf = ({ cluster }: SpecSuspect) => fingerprintsOf(cluster.eks?.certificateAuthority ?? '') ?? [];

/** It holds one of the two CAs of a rotation, which is enough only if that one signs. */
function holdsPartOfBundle({ caFingerprints: given = [] }: Bootstrap, suspect: SpecSuspect): boolean {
  return new Set(bundleOf(suspect).map((print) => given.includes(print))).size === 2;
}

/** A machine that was gone before the activation knew only the CA before it. */
function signerFor({ instance }: SpecSuspect, signingCa: SigningCa | null | undefined): SigningCa | undefined {
  const missedIt = (instance?.endedAt ?? Infinity) < (signingCa?.activatedAt ?? 0);
  return missedIt ? undefined : (signingCa ?? undefined);
}

function mismatchesOf(run: Bootstrap, suspect: SpecSuspect, signer: SigningCa | undefined): Mismatch[] {
  const { cluster, kind } = suspect;
  const found: Mismatch[] = [];
  const actual = apiOf(cluster.eks?.endpoint ?? '')?.host;
  // A machine that has a Node here did find the cluster. Only the CA can have changed since.
  if (!traitsOf({ kind }).hasNode) {
    if (run.clusterName && ![cluster.name, nameOf(cluster.name)].includes(run.clusterName))
      found.push({ field: 'name', text: `User data names cluster ${nameOf(run.clusterName)}, not ${cluster.name}` });
    if (actual && run.api && EKS_HOST.test(run.api.host) && identityOf(run.api.host) !== identityOf(actual))
      found.push({
        field: 'endpoint',
        text: `User data points at ${run.api.host}; the cluster's endpoint is ${actual}`,
      });
  }

  const trusted = bundleOf(suspect);
  const given = run.caFingerprints;
  // A kubelet that still posts its status trusts the API server, whatever user data says.
  if (!isSilent(suspect) || !given || trusted.length === 0 || isOwnName(run, actual)) return found;
  if (!given.some((print) => trusted.includes(print))) {
    const held = given.length > 0 ? `has SHA-256 ${listOf(given)}` : 'holds no whole PEM certificate';
    found.push({ field: 'CA', text: `The CA in user data ${held}; the cluster's has SHA-256 ${listOf(trusted)}` });
  } else if (signer && !given.some((print) => signer.fingerprints.includes(print))) {
    const since = signer.activatedAt ? ` since ${iso(signer.activatedAt)}` : '';
    found.push({
      field: 'CA',
      text: `The CA in user data (SHA-256 ${listOf(given)}) is in the cluster's bundle, but is not the active one; CA ${signer.id} (SHA-256 ${listOf(signer.fingerprints)}) signs the certificates${since}`,
      later: suspect.since + JOIN_MS < (signer.activatedAt ?? 0),
    });
  }
  return found;
}

function likelyReason(fields: Mismatch['field'][], { cluster }: SpecSuspect): string {
  if (fields.includes('name'))
    return `If the instances are meant for that other cluster, correct their cluster tag instead. Names are case-sensitive.`;
  return fields.includes('endpoint')
    ? `A cluster that is rebuilt under its old name gets a new endpoint and CA, so check whether ${cluster.name} was rebuilt.`
    : "If the cluster's CA was rotated, every node that holds only the old one is affected. Give nodes the whole bundle: it holds both CAs.";
}

export const wrongCluster = defineRule({
  id: 'boot/wrong-cluster',
  judges: 'spec',
  stage: 'user-data',
  kinds: ABSENT_KINDS,
  reach: 'group',
  cause: "The cluster name, endpoint or CA in user data is not this cluster's.",
  why:
    "The name is signed into the node's token, and the endpoint and CA change when a cluster is rebuilt or its CA is " +
    'rotated. Letter case in the endpoint, a bundle that also holds other certificates, and a value that the script ' +
    'looks up at boot are all fine. During and after a rotation the cluster lists two CAs, and a node needs the one that signs.',
  needs: ['userData', 'boot'],
  uses: ['console', 'signingCa'],
  appliesTo: ownsUserData,
  check({ userData, boot, console: lines = [], signingCa }, suspect) {
    const runs = runsOf(userData, boot);
    const signer = signerFor(suspect, signingCa);
    const byRun = runs.map((run) => mismatchesOf(run, suspect, signer));
    const unknownToEks =
      traitsOf(suspect).duringBoot && lines.some(({ topic, fatal }) => fatal && topic === 'unknown-cluster');
    const mismatches: Mismatch[] =
      byRun.find((found) => found.length > 0) ??
      (unknownToEks ? [{ field: 'name', text: 'EKS does not know the cluster that user data asks for' }] : []);
    if (mismatches.length === 0) {
      const actual = apiOf(suspect.cluster.eks?.endpoint ?? '')?.host;
      const own = actual && runs.find((run) => isOwnName(run, actual));
      if (own) return { undecided: `User data points at ${own.api?.host}, which may or may not lead to the cluster.` };
      return !signer && isSilent(suspect) && runs.some((run) => holdsPartOfBundle(run, suspect))
        ? {
            undecided:
              "User data holds only one of the cluster's two CAs, and Rollcall could not tell which one is active.",
          }
        : undefined;
    }

    const fields = mismatches.map(({ field }) => field);
    const everyRun = unknownToEks || byRun.every((found) => found.length > 0);
    // On a node that once worked, the files may have been corrected by hand since.
    const sure = traitsOf(suspect).duringBoot && !runs.some((run) => run.conditional);
    const named = runs.find((run) => run.clusterName !== suspect.cluster.name)?.clusterName;
    return {
      confidence: everyRun && !mismatches.every(({ later }) => later) ? (sure ? 'confirmed' : 'likely') : 'possible',
      summary:
        fields.includes('name') && named
          ? `${capitalised(userDataOf(suspect))} names cluster ${nameOf(named)}, not ${suspect.cluster.name}.`
          : `The ${listOf(fields)} in ${userDataOf(suspect)} ${fields.length === 1 ? 'is' : 'are'} wrong for cluster ${suspect.cluster.name}.`,
      evidence: [...mismatches.map(({ text }) => text), ...consoleEvidence(lines)],
      fix: fixOf(
        `Correct the ${listOf(fields)} in ${userDataOf(suspect)}.`,
        likelyReason(fields, suspect),
        ...clusterSettingsSteps(suspect.cluster),
        replaceStep(suspect),
      ),
      blames: ['userData'],
    };
  },
});
