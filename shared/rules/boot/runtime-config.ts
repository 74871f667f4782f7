import { runsOf } from '../../analysis/user-data/profile.js';
import type { ConsoleLine } from '../../model/console.js';
import { traitsOf } from '../../model/kinds.js';
import type { SpecSuspect } from '../../model/suspect.js';
import { MINUTE_MS } from '../../model/time.js';
import { fixOf } from '../../text/fix.js';
import { capitalised, listOf } from '../../text/words.js';
import { ABSENT_KINDS } from '../kinds.js';
import { complaintsOf } from '../node/complaints.js';
import { defineRule } from '../rule.js';
import { consoleEvidence, ownsUserData, userDataOf } from './boot-signs.js';
import { replaceStep, showUserDataSteps } from './user-data-fixes.js';

/** A node that failed later than this did start with those settings. */
const BOOT_MS = 10 * MINUTE_MS;

const failedAtBoot = (suspect: SpecSuspect) =>
  !suspect.instance || traitsOf(suspect).duringBoot || suspect.since - suspect.instance.launchedAt < BOOT_MS;

function signsOfRuntime({ node }: SpecSuspect, lines: readonly ConsoleLine[]): string[] {
  return [
    ...complaintsOf(node).flatMap(({ topic, text }) => (topic === 'runtime' ? `The kubelet says: ${text}` : [])),
    ...lines.flatMap(({ text }) => (/Failed to start containerd/.test(text) ? `Console: ${text}` : [])),
  ].slice(0, 2);
}

export const runtimeConfig = defineRule({
  id: 'boot/runtime-config',
  judges: 'spec',
  stage: 'user-data',
  kinds: ABSENT_KINDS,
  reach: 'group',
  cause: 'User data changes the configuration of containerd or the kubelet, and that does not start.',
  why: "containerd and the kubelet say why they do not start only in the journal. A NodeConfig's containerd settings are judged. Any other change to containerd's files is likely when containerd is seen to fail at boot, and no machine with the same user data and AMI works. Otherwise such a change is only possible.",
  needs: ['userData', 'boot'],
  uses: ['console'],
  appliesTo: (suspect) => ownsUserData(suspect) && failedAtBoot(suspect),
  check({ userData, boot, console: lines = [] }, suspect) {
    if (!userData.runtimeConfig) return;
    const { containerd, kubelet } = userData.runtimeConfig;
    const problem =
      boot.bootstrapper === 'nodeadm' && runsOf(userData, boot).length > 0 && userData.runtimeConfig.problem;
    const signs = signsOfRuntime(suspect, lines);
    const common = {
      fix: fixOf(
        problem && /mirrors/.test(problem)
          ? 'Remove registry.mirrors, and write each mirror to /etc/containerd/certs.d/REGISTRY/hosts.toml.'
          : 'Correct that change, or launch a machine without it to compare. On the instance, journalctl -u containerd -u kubelet has the error.',
        ...showUserDataSteps(suspect),
        replaceStep(suspect),
      ),
      blames: ['userData' as const, 'image' as const],
    };
    if (problem)
      return {
        ...common,
        confidence: 'likely',
        summary: `In ${userDataOf(suspect)}, ${problem}.`,
        evidence: [`The NodeConfig's ${problem}`, ...signs, ...consoleEvidence(lines)],
      };
    // The console's own reason says more than the name of a file.
    if (!suspect.instance || lines.some(({ fatal, sign }) => fatal && sign !== 'failed')) return;
    const isSeen = signs.length > 0 && containerd.length > 0;
    if (!isSeen && !traitsOf(suspect).duringBoot) return;
    const changed = listOf(isSeen ? containerd : [...containerd, ...kubelet]);
    return {
      ...common,
      confidence: isSeen ? 'likely' : 'possible',
      reach: 'machine',
      summary: `${capitalised(userDataOf(suspect))} changes ${changed}${isSeen ? ', and containerd does not work' : ', which the node starts from'}.`,
      evidence: [`User data writes, edits or removes ${changed}`, ...signs],
    };
  },
});
