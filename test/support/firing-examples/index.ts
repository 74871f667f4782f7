// For every rule, evidence on which it fires: one example for each command that its fix can print. A rule with a
// table of cases takes its examples from that.
import { AUDIT_LOG_EXAMPLES } from '../audit-log.js';
import { BEFORE_LAUNCH_EXAMPLES } from '../before-launch.js';
import { POD_EXAMPLES } from '../pods.js';
import { examplesIn } from '../rule-cases.js';
import { RULE_TABLES } from '../rule-tables.js';
import { UNUSABLE_EXAMPLES } from '../unusable.js';

import { AUTH_EXAMPLES } from './auth.js';
import { BOOT_EXAMPLES } from './boot.js';
import { IAM_EXAMPLES } from './iam.js';
import { LAUNCH_EXAMPLES } from './launch.js';
import { NETWORK_EXAMPLES } from './network.js';
import { NODE_EXAMPLES } from './node.js';

export const FIRING_EXAMPLES = {
  ...Object.fromEntries(RULE_TABLES.map((table) => [table.rule.id, examplesIn(table)])),
  ...BEFORE_LAUNCH_EXAMPLES,
  ...AUTH_EXAMPLES,
  ...NETWORK_EXAMPLES,
  ...BOOT_EXAMPLES,
  ...IAM_EXAMPLES,
  ...LAUNCH_EXAMPLES,
  ...NODE_EXAMPLES,
  ...POD_EXAMPLES,
  ...AUDIT_LOG_EXAMPLES,
  ...UNUSABLE_EXAMPLES,
};
