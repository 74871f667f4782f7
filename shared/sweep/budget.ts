import { withinBudget } from '../aws/session.js';
import { attempt, type Reading } from '../model/reading.js';

/** Isolates a read that others wait for: it may neither fail them nor hold them up. */
export const attemptWithin = <T>(call: string, budgetMs: number, read: () => Promise<T>): Promise<Reading<T>> =>
  attempt(call, () => withinBudget(call, budgetMs, read));
