import type { AnyRule } from '../rule.js';
import { badCondition } from './bad-condition.js';
import { hostImpaired } from './host-impaired.js';
import { versionSkew } from './version-skew.js';

export const nodeRules: AnyRule[] = [hostImpaired, badCondition, versionSkew];
