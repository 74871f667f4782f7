import type { AnyRule } from '../rule.js';

export const nodeRules: AnyRule[] = [];
