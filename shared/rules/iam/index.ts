import type { AnyRule } from '../rule.js';

export const iamRules: AnyRule[] = [];
