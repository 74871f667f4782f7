import { isFinishedLine } from '../analysis/console/finished.js';
import type { Readings } from '../evidence/evidence.js';
import { consistentStages } from '../model/boot-stages.js';
import { type Cause, isFirm, STAGES, type Stage, type StageResult } from '../model/finding.js';
import { traitsOf } from '../model/kinds.js';
import { hasBeenSilent, isReady, type KubeNode, readyCondition, showsNeverReady } from '../model/nodes.js';
import { valueOrUndefined } from '../model/reading.js';
import { hasPart, type InstanceSuspect, type Suspect } from '../model/suspect.js';
import { DEFAULT_GRACE_MS } from '../roll-call/grace.js';
import { apiProofOf } from './progress.js';

/** How far the boot got. A stage passed when it, or one after it, left proof; silence leaves it unknown. */
export function stagesOf(suspect: Suspect, readings: Readings, causes: readonly Cause[]): StageResult[] {
  if (!hasPart(suspect, 'instance')) return [];
  const proofs = proofsOf(suspect, readings);
  const cause = causes.find(isFirm);
  const { node } = suspect;
  // A machine that has a Node got through the earlier stages, whichever of them its cause lies in.
  const failed = traitsOf(suspect).duringBoot ? cause?.stage : node && showsNeverReady(node) && 'ready';
  const judged = STAGES.map((stage): StageResult => {
    const proof = proofs[stage];
    if (stage === failed) return { stage, status: 'failed', detail: cause?.summary };
    return proof ? { stage, status: 'passed', detail: proof } : { stage, status: 'unknown' };
  });
  return consistentStages(suspect.kind, judged);
}

function readyProofOf(node: KubeNode, { neverSeenReady }: Suspect): string | false {
  if (isReady(node)) return 'The Node is Ready';
  if (showsNeverReady(node)) return false;
  // Silence changes the condition too, both when it begins and when it ends, whether or not the Node was ever Ready.
  const wasReady =
    readyCondition(node)?.status === 'False' ? !hasBeenSilent(node) : !neverSeenReady && workedBeforeSilence(node);
  return wasReady && 'The Node stopped being Ready only later';
}

/** Karpenter initializes only a Ready Node. Of any other, there is only how long it lasted to go by. */
function workedBeforeSilence(node: KubeNode): boolean {
  if (node.labels['karpenter.sh/initialized'] === 'true') return true;
  const lastedMs = (readyCondition(node)?.since ?? 0) - node.createdAt;
  return node.labels['karpenter.sh/registered'] !== 'true' && lastedMs >= DEFAULT_GRACE_MS;
}

function proofsOf(suspect: InstanceSuspect, readings: Readings): Partial<Record<Stage, string | false>> {
  const { spec, node } = suspect;
  const { duringBoot, hasNode } = traitsOf(suspect);
  const trail = valueOrUndefined(readings.trail) ?? [];
  const succeeded = (action: string) => trail.some((event) => event.action === action && event.outcome === 'ok');
  const role = trail
    .find(({ roleArn }) => roleArn)
    ?.roleArn?.split('/')
    .at(-1);
  const finished = valueOrUndefined(readings.console)?.find(isFinishedLine);
  return {
    launch: `${spec.instanceType} from ${spec.imageId}`,
    credentials: role && `It made calls as role ${role}`,
    'user-data':
      finished &&
      `The console shows ${finished.topic ? 'nodeadm accepting its settings' : 'the bootstrapper finishing'}`,
    'aws-calls': succeeded('ec2:DescribeInstances') && 'Its DescribeInstances call succeeded',
    'api-path': apiProofOf(suspect, readings)?.text,
    authenticate: node ? `Registered as ${node.name}` : !duringBoot && !hasNode && 'It had a Node',
    ready: node && readyProofOf(node, suspect),
  };
}
