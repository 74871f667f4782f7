import { fixOf } from '../../text/fix.js';
import { ABSENT_KINDS } from '../node/states.js';
import { defineRule } from '../rule.js';
import { createEntry, EDIT_AWS_AUTH } from './commands.js';
import { describeRole, entryTypeFor, mayBeLockedOut, readsAwsAuth, readsEntries, rowFor, sureOf } from './mapping.js';
import { quoteRefusal } from './refusals.js';

export const awsAuthUnreadable = defineRule({
  id: 'auth/aws-auth-unreadable',
  stage: 'authenticate',
  kinds: ABSENT_KINDS,
  cause: '`mapRoles` in aws-auth does not parse',
  why: 'Kubernetes stores mapRoles as text and accepts any edit. The authenticator then drops every row of it. A role with an access entry is not affected.',
  needs: ['nodeRole', 'accessEntry', 'awsAuth'],
  uses: ['controlPlaneLog', 'boot'],
  appliesTo: (suspect) => mayBeLockedOut(suspect) && readsAwsAuth(suspect.cluster),
  check({ nodeRole: role, accessEntry, awsAuth, controlPlaneLog, boot }, suspect) {
    if (!role || accessEntry || !awsAuth?.rolesProblem || rowFor(role, awsAuth)) return;
    const { cluster } = suspect;
    return {
      confidence: sureOf(role),
      summary: `mapRoles in the aws-auth ConfigMap of ${cluster.name} does not parse, so no role in it is mapped, ${role.name} included.`,
      evidence: [
        `mapRoles: ${awsAuth.rolesProblem}`,
        `${describeRole(role, suspect)}, which has no access entry`,
        ...quoteRefusal(controlPlaneLog, 'not-mapped'),
      ],
      fix: fixOf(
        'Mend the YAML in mapRoles. Every node and person that it maps is locked out until then:',
        EDIT_AWS_AUTH,
        ...(readsEntries(cluster)
          ? [
              'An access entry lets these nodes in without aws-auth:',
              ...createEntry(role, entryTypeFor(suspect, boot), suspect),
            ]
          : ['If it has locked you out too, use the role that created the cluster, or switch on access entries.']),
      ),
      blames: ['role'],
    };
  },
});
