import type { TrailEvent } from './machine.js';

export interface WorkloadEvidence {
  /** The cluster role's DescribeInstances calls for this instance, oldest first. */
  controlPlaneCalls: TrailEvent[];
}
