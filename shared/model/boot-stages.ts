import { type Kind, STAGE_TITLES, STAGES, type Stage, type StageResult } from './finding.js';
import { traitsOf } from './kinds.js';

type StageStatus = StageResult['status'];

/** Beyond a failed stage, `unknown` keeps the proof that the stage had. */
const hasProof = ({ status, detail }: StageResult) => status === 'passed' || (status === 'unknown' && Boolean(detail));

const withStatus = (result: StageResult, status: StageStatus): StageResult =>
  status === result.status
    ? result
    : { stage: result.stage, status, ...(hasProof(result) && result.detail && { detail: result.detail }) };

/**
 * Makes one story of stages that were judged one by one: passed, then unknown, then at most one failure, and nothing
 * passed after that. It changes nothing the second time, so it also serves findings that an older version stored.
 */
export function consistentStages(kind: Kind, stages: readonly StageResult[]): StageResult[] {
  const { duringBoot, hasNode, nodeIsReady } = traitsOf({ kind });
  // It registered, so whatever failed before that stage failed after the boot.
  if (!duringBoot)
    return stages.map((result) => {
      if (result.stage !== 'ready' || nodeIsReady || result.status === 'passed') return withStatus(result, 'passed');
      return hasNode && result.status === 'failed' ? result : { stage: result.stage, status: 'unknown' };
    });

  const provenAt = stages.findLastIndex(hasProof);
  // A host can fail at any time. If the machine got any further, its launch was not what failed.
  const failedAt = stages.findIndex(
    ({ stage, status }, at) => status === 'failed' && (stage !== 'launch' || provenAt < at),
  );
  return stages.map((result, at) => {
    if (at === failedAt) return result;
    const isBeyondFailure = failedAt >= 0 && at > failedAt;
    if (at <= provenAt) return withStatus(result, isBeyondFailure ? 'unknown' : 'passed');
    return withStatus(result, isBeyondFailure || result.stage === 'ready' ? 'not-reached' : 'unknown');
  });
}

/** The stages of a boot whose failure has turned out to lie at this one. */
export function failedAtStage(kind: Kind, stages: readonly StageResult[], stage: Stage, detail: string): StageResult[] {
  if (!traitsOf({ kind }).duringBoot) return consistentStages(kind, stages);
  const blamed = stages.map((result): StageResult => {
    if (result.stage === stage) return { stage, status: 'failed', detail };
    return result.status === 'failed' ? { stage: result.stage, status: 'unknown' } : result;
  });
  return consistentStages(kind, blamed);
}

/** One line of a boot's story, as every view tells it. */
export interface BootStep {
  title: string;
  status: StageStatus;
  text: string;
  /** What shows that it got this far. */
  proof?: string;
}

const STATUS_TEXTS: Record<StageStatus, string> = {
  passed: 'passed',
  failed: 'failed here',
  unknown: 'no evidence either way',
  'not-reached': 'not reached',
};

const LATER_FAILURES: Partial<Record<Kind, string>> = {
  'left-cluster': 'Left the cluster',
  'not-ready': 'Stopped being Ready',
  'not-usable': 'Not usable',
  degraded: 'Degraded',
};

/** The stages and then, for a machine that joined, its failure. */
export function bootStepsOf(kind: Kind, stored: readonly StageResult[]): BootStep[] {
  const stages = consistentStages(kind, stored);
  const steps = stages.map((result): BootStep => {
    const { stage, status, detail } = result;
    const proof = hasProof(result) ? detail : undefined;
    const text = status === 'unknown' && proof ? 'in part' : STATUS_TEXTS[status];
    return { title: STAGE_TITLES[stage], status, text, proof };
  });
  const ready = stages[STAGES.indexOf('ready')]?.status;
  const title = kind === 'not-ready' && ready !== 'passed' ? 'Not Ready' : LATER_FAILURES[kind];
  return title && ready !== 'failed' ? [...steps, { title, status: 'failed', text: 'after it joined' }] : steps;
}

/** A step's result with its proof, in one line. */
export const bootStepText = ({ status, text, proof }: BootStep): string =>
  proof ? (status === 'passed' ? proof : `${text}: ${proof}`) : text;
