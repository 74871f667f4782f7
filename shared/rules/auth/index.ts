import type { AnyRule } from '../rule.js';

export const authRules: AnyRule[] = [];
