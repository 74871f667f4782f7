import type { AnyRule } from '../rule.js';

export const nameRules: AnyRule[] = [];
