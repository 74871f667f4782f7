import type { AnyRule } from '../rule.js';

export const bootRules: AnyRule[] = [];
