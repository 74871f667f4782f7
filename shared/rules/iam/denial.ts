import type { TrailEvent } from '../../model/evidence/machine.js';
import type { WorkloadIdentity } from '../../model/evidence/workloads.js';
import type { Cluster } from '../../model/fleet.js';
import { iamNameOf } from '../../model/role-arn.js';
import { iso } from '../../model/time.js';
import { ASSUME_WITH_TOKEN } from '../../model/workload-actions.js';
import type { FixStep } from '../../text/fix.js';
import { sh } from '../../text/shell.js';
import { count, listOf } from '../../text/words.js';

const POLICY_KINDS = [
  'identity-based policy',
  'service control policy',
  'resource control policy',
  'permissions boundary',
  'session policy',
  'VPC endpoint policy',
  'resource-based policy',
  'role trust policy',
] as const;

/** What AWS says of a refused call. */
export interface Denial {
  actions: string[];
  roleName?: string;
  /** Absent when the message does not say. */
  policy?: (typeof POLICY_KINDS)[number];
  explicit: boolean;
  policyArn?: string;
  resource?: string;
}

/** Reads AWS's message. The action that it names can differ from the call's: RunInstances needs iam:PassRole. */
export function readDenial(message: string, known: { action?: string; roleArn?: string } = {}): Denial {
  const action = /(?:to perform:?|authorized to call) ([\w-]+:\w+)/.exec(message)?.[1] ?? known.action;
  const roleArn = known.roleArn ?? /arn:[\w-]+:sts::\d+:assumed-role\/[^\s/]+\/\S+/.exec(message)?.[0];
  const reason = /(?:because no|explicit deny in an?) (.*)/s.exec(message)?.[1]?.toLowerCase() ?? '';
  return {
    actions: action ? [action] : [],
    roleName: roleArn && iamNameOf(roleArn),
    policy: POLICY_KINDS.find((kind) => reason.startsWith(kind.toLowerCase())),
    explicit: /explicit deny/.test(message),
    policyArn: /explicit deny in [^:]+: (arn:\S*[^\s.,])/.exec(message)?.[1],
    resource: /on resource: "?(arn:[^\s"]*[^\s".,])/.exec(message)?.[1],
  };
}

/** The latest call's denial, with every action that was refused in the same way. */
export function denialOf(calls: readonly TrailEvent[]): Denial {
  const denials = calls.map((call) => readDenial(call.errorMessage ?? '', call));
  const latest = denials.at(-1) ?? readDenial('');
  const alike = denials.filter((denial) => denial.policy === latest.policy && denial.explicit === latest.explicit);
  return { ...latest, actions: [...new Set(alike.flatMap((denial) => denial.actions))] };
}

/** "may not call ec2:X: no identity-based policy allows it". */
export function mayNot({ actions, policy, explicit }: Denial): string {
  const refused = `may not call ${listOf(actions) || 'EC2'}`;
  if (!policy) return explicit ? `${refused}: a policy denies it explicitly` : refused;
  if (!explicit) return `${refused}: no ${policy} allows it`;
  return `${refused}: ${policy === 'identity-based policy' ? 'an' : 'a'} ${policy} denies it explicitly`;
}

/** One line for each action: how often it failed, and AWS's words the last time. */
export function quoteFailures(calls: readonly TrailEvent[]): string[] {
  return [...new Set(calls.map((call) => call.action))].slice(0, 3).flatMap((action) => {
    const own = calls.filter((call) => call.action === action);
    const last = own.at(-1);
    if (!last) return [];
    const said = [last.errorCode, last.errorMessage].filter(Boolean).join(': ');
    return [`CloudTrail: ${action} failed ${count(own.length, 'time')}, last at ${iso(last.at)}, with ${said}`];
  });
}

export function describeIdentity(identity: WorkloadIdentity): string {
  const account = `Service account ${identity.serviceAccount}`;
  if (identity.via === 'node-role') return `${account} has no role of its own, so its pods use their node's`;
  return `${account} gets role ${identity.roleArn} through ${identity.via === 'irsa' ? 'its IRSA annotation' : 'EKS Pod Identity'}`;
}

/** How to lift a denial, by the kind of policy behind it. `managedPolicy` is AWS's own for the job, if there is one. */
export function liftDenial(denial: Denial, { scope }: Cluster, managedPolicy?: string): FixStep[] {
  const { policy, explicit, policyArn } = denial;
  const actions = listOf(denial.actions, 10) || 'the call';
  const role = denial.roleName ?? 'ROLE_NAME';
  const which = policyArn ? `${policy} ${policyArn}` : policy;
  const change = explicit
    ? `Exempt role ${role} from the Deny on ${actions} in`
    : `Allow ${actions} for role ${role} in`;
  const listPolicies = (type: string) => ({
    run: sh`aws organizations list-policies-for-target --target-id ${scope.account} --filter ${type}`,
  });

  if (denial.actions.includes(ASSUME_WITH_TOKEN) && (!policy || policy === 'role trust policy'))
    return [
      "Make the role's trust policy name this cluster's OIDC provider, with the service account as its subject. This prints the policy:",
      { run: sh`aws iam get-role --role-name ${role} --query Role.AssumeRolePolicyDocument` },
    ];
  switch (policy) {
    case 'service control policy':
    case 'resource control policy':
      return [
        `${change} the ${which}. No policy on the role can override it. From the management account, list those on account ${scope.account}, and likewise on each unit above it:`,
        listPolicies(policy.toUpperCase().replaceAll(' ', '_')),
      ];
    case 'permissions boundary':
      return [
        `${change} its ${which}. No policy on the role can go beyond it. This names the boundary:`,
        { run: sh`aws iam get-role --role-name ${role} --query Role.PermissionsBoundary` },
      ];
    case 'session policy':
      return [
        `${change} the ${which} that is passed when the role is assumed, such as that of a Pod Identity association.`,
      ];
    case 'VPC endpoint policy':
      return [
        `${change} the policy of the VPC endpoint that the call goes through. This prints the policies:`,
        {
          run: sh`aws ec2 describe-vpc-endpoints --region ${scope.region} --filters ${`Name=service-name,Values=*.${denial.actions[0]?.split(':')[0]}*`} --query ${'VpcEndpoints[].[VpcEndpointId,VpcId,PolicyDocument]'}`,
        },
      ];
    case 'resource-based policy':
    case 'role trust policy':
      return [`${change} the policy of ${denial.resource ?? 'the resource'}.`];
    default:
      return explicit
        ? findDeny(`${change} ${policyArn ?? 'its own policies'}`, role)
        : grant(denial, role, scope.partition, managedPolicy);
  }
}

const findDeny = (change: string, role: string): FixStep[] => [
  `${change}; another Allow does not help. These list the role's policies:`,
  { run: sh`aws iam list-attached-role-policies --role-name ${role}` },
  { run: sh`aws iam list-role-policies --role-name ${role}` },
];

function grant(
  { actions, policy, resource }: Denial,
  role: string,
  partition: string,
  managedPolicy?: string,
): FixStep[] {
  const caveat = policy
    ? ''
    : 'AWS does not say which policy refused. If the role has the right already, look at its permissions boundary and the service control policies. ';
  if (managedPolicy)
    return [
      `${caveat}Attach ${managedPolicy} to the role:`,
      {
        run: sh`aws iam attach-role-policy --role-name ${role} --policy-arn ${`arn:${partition}:iam::aws:policy/${managedPolicy}`}`,
      },
    ];
  if (actions.length === 0) return [`${caveat}Compare the role's policy with the one published for this version.`];
  // A right over every role would let the workload become any of them.
  const Resource = actions.some((action) => action.startsWith('iam:')) ? (resource ?? 'RESOURCE_ARN') : '*';
  const document = JSON.stringify({
    Version: '2012-10-17',
    Statement: [{ Effect: 'Allow', Action: actions, Resource }],
  });
  const name = `allow-${actions[0]?.replace(':', '-')}`;
  return [
    `${caveat}Allow ${listOf(actions, 10)} for the role, and add the same wherever its policy is defined:`,
    { run: sh`aws iam put-role-policy --role-name ${role} --policy-name ${name} --policy-document ${document}` },
  ];
}
