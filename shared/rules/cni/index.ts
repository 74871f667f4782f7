import type { AnyRule } from '../rule.js';
import { cniMissing } from './missing.js';
import { noAddresses } from './no-addresses.js';
import { webhookBlocksPods } from './webhook-blocks-pods.js';

export const cniRules: AnyRule[] = [cniMissing, noAddresses, webhookBlocksPods];
