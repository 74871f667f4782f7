import { RULES } from '../rules/registry.js';
import type { RuleEntry } from './answers.js';

export const listRules = (): RuleEntry[] =>
  RULES.map(({ id, stage, kinds, cause, why }) => ({ id, stage, kinds: [...kinds], cause, why }));
