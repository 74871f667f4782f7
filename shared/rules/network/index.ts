import type { AnyRule } from '../rule.js';

export const networkRules: AnyRule[] = [];
