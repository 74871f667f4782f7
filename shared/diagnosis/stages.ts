import { isFinishedLine } from '../analysis/console/finished.js';
import type { Readings } from '../evidence/evidence.js';
import { consistentStages } from '../model/boot-stages.js';
import { type Cause, isFirm, STAGES, type Stage, type StageResult } from '../model/finding.js';
import { traitsOf } from '../model/kinds.js';
import { hasBeenSilent, isReady, type KubeNode, readyCondition, showsNeverReady } from '../model/nodes.js';
import { valueOrUndefined } from '../model/reading.js';
import { hasPart, type InstanceSuspect, type Suspect } from '../model/suspect.js';
import { apiProofOf } from './progress.js';

/** How far the boot got. A stage passed when it, or one after it, left proof; silence leaves it unknown. */
export function stagesOf(suspect: Suspect, readings: Readings, causes: readonly Cause[]): StageResult[] {
  if (!hasPart(suspect, 'instance')) return [];
  const proofs = proofsOf(suspect, readings);
  const cause = causes.find(isFirm);
  const { duringBoot, hasNode } = traitsOf(suspect);
  // A machine that has a Node got through the earlier stages, whichever of them its cause lies in.
  const failed = duringBoot ? cause?.stage : hasNode && !proofs.ready && 'ready';
  const judged = STAGES.map((stage): StageResult => {
    const proof = proofs[stage];
    if (stage === failed) return { stage, status: 'failed', detail: cause?.summary };
    return proof ? { stage, status: 'passed', detail: proof } : { stage, status: 'unknown' };
  });
  return consistentStages(suspect.kind, judged);
}

function readyProofOf(node: KubeNode): string | false {
  if (isReady(node)) return 'The Node is Ready';
  // A kubelet that went silent and came back has changed the condition too, and may never have been Ready.
  const isBackFromSilence = readyCondition(node)?.status === 'False' && hasBeenSilent(node);
  return !showsNeverReady(node) && !isBackFromSilence && 'The Node stopped being Ready only later';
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
    ready: node && readyProofOf(node),
  };
}
