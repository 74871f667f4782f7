import type { AnyRule } from '../rule.js';
import { emptyPrivateDns } from './empty-private-dns.js';
import { nameMismatch } from './mismatch.js';
import { takenByStaleNode } from './taken-by-stale-node.js';

export const nameRules: AnyRule[] = [emptyPrivateDns, nameMismatch, takenByStaleNode];
