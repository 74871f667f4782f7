import { fixOf } from '../../text/fix.js';
import { capitalised } from '../../text/words.js';
import { BOOT_KINDS } from '../kinds.js';
import { defineRule } from '../rule.js';
import { imageEvidence, ownsUserData, placeOfSettings, userDataOf } from './boot-signs.js';
import { replaceStep } from './user-data-fixes.js';

/** From this version `failCgroupV1` is true by default. */
const REFUSED_MINOR = 35;
/** Ubuntu moved to cgroup v2 after 20.04. */
const OLD_UBUNTU = /focal|bionic|\b(20|18)\.04\b/;

export const cgroupV1 = defineRule({
  id: 'boot/cgroup-v1',
  judges: 'spec',
  stage: 'user-data',
  kinds: BOOT_KINDS,
  reach: 'group',
  cause: 'The kubelet is 1.35 or later, and the machine uses cgroup v1.',
  why: "Such a kubelet exits unless `failCgroupV1` is false. AL2 and Ubuntu 20.04 use v1, and user data can switch another OS to it with a kernel argument and a reboot. Bottlerocket's kubelet allows v1. A custom AMI may have either setting built in, so this is never confirmed.",
  needs: ['boot'],
  uses: ['userData'],
  yieldsTo: ['launch/no-image-for-version'],
  appliesTo: ownsUserData,
  check({ boot, userData }, suspect) {
    const { os, kubeletMinor = 0, imageName = '' } = boot;
    if (kubeletMinor < REFUSED_MINOR || os === 'bottlerocket' || os === 'windows') return;
    const byDefault = os === 'al2' ? 'AL2' : os === 'ubuntu' && OLD_UBUNTU.test(imageName) && 'This Ubuntu';
    if (!userData) return byDefault ? { undecided: 'User data could not be read.' } : undefined;
    const { version, reboots, allowsV1 } = userData.cgroups ?? {};
    if (allowsV1 || version === 2 || !(byDefault || version === 1)) return;
    return {
      // Without a reboot the argument waits for the first one.
      confidence: byDefault || reboots ? 'likely' : 'possible',
      summary: `Kubelet 1.${kubeletMinor} does not start on cgroup v1, which ${byDefault ? `AMI ${imageName || suspect.spec.imageId} uses` : `${userDataOf(suspect)} selects`}.`,
      evidence: [
        imageEvidence(boot, suspect),
        byDefault
          ? `${byDefault} uses cgroup v1 by default`
          : `${capitalised(userDataOf(suspect))} sets systemd.unified_cgroup_hierarchy=0, which applies after a reboot`,
        'User data does not set failCgroupV1 to false',
      ],
      fix: fixOf(
        byDefault
          ? `Choose an AMI that uses cgroup v2, such as AL2023, in ${placeOfSettings(suspect)}.`
          : 'Remove the kernel argument systemd.unified_cgroup_hierarchy=0.',
        "To keep cgroup v1 for now, set failCgroupV1: false in the kubelet's configuration.",
        replaceStep(suspect),
      ),
      blames: ['image', 'kubelet', 'userData'],
    };
  },
});
