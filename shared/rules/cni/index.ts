import type { AnyRule } from '../rule.js';

export const cniRules: AnyRule[] = [];
