import type { AnyRule } from '../rule.js';

export const launchRules: AnyRule[] = [];
