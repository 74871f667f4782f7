import type { Sources } from '../evidence/collector.js';
import type { Survey } from './survey.js';

/** What the steps of one sweep share. */
export interface SweepContext extends Omit<Sources, 'evidence' | 'kube'> {
  survey: Survey;
}
