import { openRelay } from '../../shared/kubernetes/relay.js';
import { RELAY_HOSTS_VARIABLE } from '../../shared/kubernetes/relay-protocol.js';

// No SDK, since its VPC may have no way out, and no logger, since every event holds a token.
export const handler = openRelay(process.env[RELAY_HOSTS_VARIABLE] ?? '');
