import { type DenyingPolicyType, policyDenialOf } from '../../analysis/iam-policy/denial.js';
import { arnParts } from '../../model/arn.js';
import type { Cluster, Scope } from '../../model/fleet.js';
import type { TrailEvent } from '../../model/machine.js';
import { iamNameOf } from '../../model/role-arn.js';
import { iso } from '../../model/time.js';
import { ASSUME_WITH_TOKEN } from '../../model/workload-actions.js';
import type { WorkloadIdentity } from '../../model/workloads.js';
import type { FixStep } from '../../text/fix.js';
import { sh } from '../../text/shell.js';
import { count, listOf } from '../../text/words.js';
import { grant } from './grant.js';

/** What AWS says of a refused call. */
export interface Denial {
  actions: string[];
  roleName?: string;
  /** The role's. IRSA can give a pod a role of another account. */
  account?: string;
  /** Absent when the message does not say. */
  policy?: DenyingPolicyType;
  explicit: boolean;
  policyArn?: string;
  resource?: string;
  /** What each action was refused on, where AWS says. */
  resources: Record<string, string>;
}

export const roleOf = (arn: string): Pick<Denial, 'roleName' | 'account'> => ({
  roleName: iamNameOf(arn),
  account: arnParts(arn)?.account,
});

/** Reads AWS's message. The action that it names can differ from the call's: RunInstances needs iam:PassRole. */
export function readDenial(message: string, known: { action?: string; roleArn?: string } = {}): Denial {
  const action = /(?:to perform:?|authorized to call) ([\w-]+:\w+)/.exec(message)?.[1] ?? known.action;
  const roleArn = known.roleArn ?? /arn:[\w-]+:sts::\d+:assumed-role\/[^\s/]+\/\S+/.exec(message)?.[0];
  const refusedBy = policyDenialOf(message);
  const resource = /on resource: "?(arn:[^\s"]*[^\s".,])/.exec(message)?.[1];
  return {
    actions: action ? [action] : [],
    ...(roleArn ? roleOf(roleArn) : {}),
    policy: refusedBy?.type,
    explicit: /explicit deny/.test(message),
    policyArn: refusedBy?.policyArn,
    resource,
    resources: action && resource ? { [action]: resource } : {},
  };
}

/** The latest call's denial, with every action that was refused in the same way. */
export function denialOf(calls: readonly TrailEvent[]): Denial {
  const denials = calls.map((call) => readDenial(call.errorMessage ?? '', call));
  const latest = denials.at(-1) ?? readDenial('');
  const alike = denials.filter((denial) => denial.policy === latest.policy && denial.explicit === latest.explicit);
  return {
    ...latest,
    actions: [...new Set(alike.flatMap((denial) => denial.actions))],
    resources: Object.fromEntries(alike.flatMap((denial) => Object.entries(denial.resources))),
  };
}

/** "is not allowed to call ec2:X: no identity-based policy allows it". */
export function notAllowed({ actions, policy, explicit }: Denial): string {
  const refused = `is not allowed to call ${listOf(actions) || 'EC2'}`;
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
  const { roleName, account = scope.account } = denial;
  // A role of the same name in the cluster's account would be changed in its place.
  const elsewhere = account !== scope.account && denial.policy !== 'VPC endpoint policy';
  return [
    ...(elsewhere
      ? [`Role ${roleName} belongs to account ${account}: use that account to read or change the role.`]
      : []),
    ...stepsFor(denial, { ...scope, account }, managedPolicy),
  ];
}

/** Without the role's name there is no command to print. */
const inspectRole = (role: string | undefined, lead: string, ...commands: ((role: string) => string)[]): FixStep[] =>
  role ? [lead, ...commands.map((command) => ({ run: command(role) }))] : [];

function stepsFor(denial: Denial, scope: Scope, managedPolicy?: string): FixStep[] {
  const { policy, explicit, policyArn, roleName } = denial;
  const actions = listOf(denial.actions, 10) || 'the call';
  const role = roleName ? `role ${roleName}` : 'the role';
  const which = policyArn ? `${policy} ${policyArn}` : policy;
  const change = explicit ? `Exempt ${role} from the Deny on ${actions} in` : `Allow ${actions} for ${role} in`;
  const listPolicies = (type: string) => ({
    run: sh`aws organizations list-policies-for-target --target-id ${scope.account} --filter ${type}`,
  });

  // The caller has no policies of its own yet, so no grant to the role helps.
  if (denial.actions.includes(ASSUME_WITH_TOKEN) && !/control policy|endpoint/.test(policy ?? ''))
    return [
      "Add this cluster's OIDC provider to the role's trust policy, with the service account as its subject. Keep the other statements: other clusters may use the role.",
      ...inspectRole(
        roleName,
        'This prints the policy:',
        (name) => sh`aws iam get-role --role-name ${name} --query Role.AssumeRolePolicyDocument`,
      ),
    ];
  switch (policy) {
    case 'service control policy':
    case 'resource control policy':
      return [
        `${change} the ${which}. No policy on the role can override it. From the management account, list those on account ${scope.account}, and also on each organizational unit above it:`,
        listPolicies(policy.toUpperCase().replaceAll(' ', '_')),
      ];
    case 'permissions boundary':
      return [
        `${change} its ${which}. No policy on the role can go beyond it.`,
        ...inspectRole(
          roleName,
          'This names the boundary:',
          (name) => sh`aws iam get-role --role-name ${name} --query Role.PermissionsBoundary`,
        ),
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
      if (!explicit) return grant(denial, managedPolicy && `arn:${scope.partition}:iam::aws:policy/${managedPolicy}`);
      return [
        `${change} ${policyArn ?? 'its own policies'}; another Allow does not help.`,
        ...inspectRole(
          roleName,
          "These list the role's policies:",
          (name) => sh`aws iam list-attached-role-policies --role-name ${name}`,
          (name) => sh`aws iam list-role-policies --role-name ${name}`,
        ),
      ];
  }
}
