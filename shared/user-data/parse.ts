import { createHash } from 'node:crypto';
import type { UserData } from '../model/evidence/boot.js';

export function parseUserData(bytes: Buffer): UserData {
  const text = bytes.toString();
  const clusterName = /(?:bootstrap\.sh +|cluster:\s+name: |cluster-name = |-EKSClusterName )["']?(\w[\w-]*)/.exec(
    text,
  )?.[1];
  const idle = text.split('\n').every((line) => /^\s*(#|$|(apt-get|yum|dnf) )/.test(line));
  const digest = createHash('sha256').update(bytes).digest('hex').slice(0, 16);
  return { digest, joins: clusterName ? 'yes' : idle ? 'no' : 'unknown', clusterName };
}
