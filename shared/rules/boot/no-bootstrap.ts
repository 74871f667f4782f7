import type { BootProfile, UserData } from '../../model/boot.js';
import { fixOf } from '../../text/fix.js';
import { capitalised } from '../../text/words.js';
import { BOOT_KINDS } from '../kinds.js';
import { defineRule } from '../rule.js';
import {
  confidenceOfAbsence,
  consoleEvidence,
  eksAddedSettings,
  imageEvidence,
  ownsUserData,
  userDataOf,
} from './boot-signs.js';
import { clusterSettingsSteps, replaceStep, wantedUserData } from './user-data-fixes.js';

function whatIsWrong({ format, opaque }: UserData, { bootstrapper }: BootProfile): string {
  if (format === 'empty') return 'is empty';
  if (bootstrapper === 'bottlerocket') return 'has no [settings.kubernetes] table';
  if (format === 'text')
    return 'has no first line or tag (#!, #cloud-config, <powershell>) that would make anything run it';
  return opaque ? 'has no visible bootstrap step' : 'has no bootstrap step';
}

export const noBootstrap = defineRule({
  id: 'boot/no-bootstrap',
  judges: 'spec',
  stage: 'user-data',
  kinds: BOOT_KINDS,
  reach: 'group',
  cause: 'User data does not join any cluster.',
  why:
    'A node image joins nothing until user data names a cluster, and EKS adds none when a launch template names an ' +
    'AMI. A custom AMI, or a script that Rollcall cannot interpret, may join the cluster by itself: those are reported only with a ' +
    'failure on the console.',
  needs: ['userData', 'boot'],
  uses: ['console'],
  yieldsTo: ['boot/wrong-format', 'boot/invalid-config', 'boot/imds-disabled'],
  appliesTo: ownsUserData,
  check({ userData, boot, console: lines }, suspect) {
    if (userData.bootstraps.length > 0 || eksAddedSettings(suspect, lines)) return;
    const confidence = confidenceOfAbsence(boot, userData, lines);
    if (!confidence) return;
    // A bare failure may be the unseen step's own, unless it is nodeadm's, which runs before any script.
    const foundNothing = lines?.some(({ topic, text }) => topic === 'no-config' || /Nodeadm Config/.test(text));
    if (userData.opaque && !(confidence === 'likely' && foundNothing))
      return { undecided: 'User data runs something that Rollcall cannot interpret, and that may join the cluster.' };

    const { cluster, group } = suspect;
    const ownAmi = group.managed?.amiType === 'CUSTOM';
    return {
      confidence,
      summary: `${capitalised(userDataOf(suspect))} ${whatIsWrong(userData, boot)}, so nothing joins the instance to ${cluster.name}.`,
      evidence: [
        imageEvidence(boot, suspect),
        ...(ownAmi ? [`Node group ${group.name} has its own AMI, so EKS adds no user data`] : []),
        ...(confidence === 'possible' ? ['The AMI may bootstrap itself'] : []),
        ...consoleEvidence(lines),
      ],
      fix: fixOf(
        boot.imageKind === 'plain' && cluster.eks && 'Use an EKS-optimized AMI: this one has no kubelet.',
        `Give the instances ${wantedUserData(boot.bootstrapper, cluster)}.`,
        ownAmi && 'Or take the AMI out of the launch template, and EKS writes the user data itself.',
        ...clusterSettingsSteps(cluster),
        replaceStep(suspect),
      ),
      blames: ['userData', 'image'],
    };
  },
});
