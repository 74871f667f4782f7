import { ClusterAccess, MemberRole, Relay, Rollcall } from '../../infra/index.js';
import { CLUSTER_ACCESS_PROPS, FULL_SETTINGS, RELAY_PROPS } from '../config/full-settings.js';

/** Each exported construct: a name, and what adds it to a stack. */
export const EVERY_CONSTRUCT = [
  ['Rollcall with no settings', (stack) => new Rollcall(stack, 'R')],
  ['Rollcall with every setting', (stack) => new Rollcall(stack, 'R', FULL_SETTINGS)],
  ['MemberRole', (stack) => new MemberRole(stack, 'M', { auditorAccountId: '111122223333' })],
  ['Relay', (stack) => new Relay(stack, 'Relay', RELAY_PROPS)],
  ['ClusterAccess', (stack) => new ClusterAccess(stack, 'A', CLUSTER_ACCESS_PROPS)],
];
