import { type Condition, readyCondition } from '../../model/nodes.js';
import type { Suspect } from '../../model/suspect.js';
import { iso } from '../../model/time.js';
import { complaintsOf, stopsPods } from './complaints.js';

/** There is no Node, or its kubelet has stopped posting its status. */
export const isSilent = ({ node }: Suspect): boolean =>
  !node || (readyCondition(node)?.status ?? 'Unknown') === 'Unknown';

/** The condition by which a running kubelet says that it has no pod network. */
function networkComplaint({ node }: Suspect): Condition | undefined {
  const ready = node && readyCondition(node);
  // Without a message, a missing network is by far the commonest reason, and each rule has its own proof.
  const blamesNetwork = ready?.status === 'False' && /^$|network|cni/i.test(ready.message);
  return blamesNetwork && !complaintsOf(node).some(stopsPods) ? ready : undefined;
}

export const lacksNetwork = (suspect: Suspect): boolean => networkComplaint(suspect) !== undefined;

export const describeCondition = ({ type, status, reason, message, since }: Condition): string =>
  [`${type} has been ${status} since ${iso(since)}`, reason && ` (${reason})`, message && `: ${message}`].join('');

/** As lines of evidence. */
export const quoteNetworkComplaint = (suspect: Suspect): string[] =>
  [networkComplaint(suspect)].flatMap((condition) => (condition ? [describeCondition(condition)] : []));

export const PRESSURE_ADVICE = {
  MemoryPressure: 'Set memory requests that match what the pods use, or reserve more memory for the system.',
  DiskPressure: 'Find what fills the disk (images, logs or emptyDir volumes), or give the group a larger volume.',
  PIDPressure: "Find the pod that leaks processes, and set the kubelet's podPidsLimit.",
};
