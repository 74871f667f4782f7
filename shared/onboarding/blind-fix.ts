import { type PolicyDenial, policyDenialOf } from '../analysis/iam-policy/denial.js';
import { arnParts } from '../model/arn.js';
import type { CoverageReason } from '../model/coverage.js';
import type { Scope } from '../model/fleet.js';
import { accountLabel } from '../model/fleet.js';
import type { Missing } from '../model/reading.js';
import { iamNameOf, pathlessArn } from '../model/role-arn.js';
import { type FixStep, fixOf } from '../text/fix.js';
import { sh } from '../text/shell.js';

const ASSUME_ROLE = 'sts:AssumeRole';

type Where = Pick<Scope, 'account' | 'accountName' | 'region'>;

const inAccount = (where: Where) => `account ${accountLabel(where)}`;

const showRole = (arn: string | undefined, field: string): FixStep => ({
  run: sh`aws iam get-role --role-name ${arn ? iamNameOf(arn) : 'ROLE_NAME'} --query ${`Role.${field}`}`,
});

function listPolicies(account: string, filter: string): FixStep[] {
  return [
    "In the organization's management account, list the account's policies, and then those of each organizational unit above it:",
    { run: sh`aws organizations list-policies-for-target --target-id ${account} --filter ${filter}` },
  ];
}

function findPolicy({ policyArn }: PolicyDenial, account: string | undefined, filter: string): FixStep[] {
  const id = /\/(p-\w+)$/.exec(policyArn ?? '')?.[1];
  if (!id) return listPolicies(account ?? 'ACCOUNT_ID', filter);
  return [
    "Read it in the organization's management account:",
    { run: sh`aws organizations describe-policy --policy-id ${id}` },
  ];
}

/**
 * What to change when AWS names the kind of policy that refused a call. Most kinds apply to the caller.
 * For AssumeRole, that is the auditor in its own account, not the member role.
 */
export function policyFix(where: Where, call: string, denial: PolicyDenial, principalArn?: string): string {
  const assuming = call === ASSUME_ROLE;
  const callerArn = assuming ? denial.callerArn : (principalArn ?? denial.callerArn);
  const caller = callerArn ?? (assuming ? 'the auditor' : 'the caller');
  const callerAccount = assuming ? arnParts(callerArn ?? '')?.account : where.account;
  const callersAccount = assuming
    ? callerAccount
      ? `account ${callerAccount}`
      : 'the account that Rollcall runs in'
    : inAccount(where);
  const what = assuming
    ? `${call} on ${principalArn ?? 'the member role'}, of ${inAccount(where)}`
    : `${call} in ${inAccount(where)}`;
  const refuses = denial.explicit ? 'denies' : 'does not allow';
  const change = denial.explicit ? `exempt ${caller} from the Deny statement` : `allow it for ${caller}`;
  const policy = `${denial.type}${denial.policyArn ? ` (${denial.policyArn})` : ''}`;

  switch (denial.type) {
    case 'service control policy':
      return fixOf(
        assuming
          ? `A ${policy} ${refuses} ${what}. It applies to the caller, in ${callersAccount}, so changing the member role does not help: ${change}.`
          : `A ${policy} ${refuses} ${what}. If ${where.region === 'all' ? 'a region' : where.region} is denied on purpose, add it to deniedRegions; otherwise ${change}.`,
        ...findPolicy(denial, callerAccount, 'SERVICE_CONTROL_POLICY'),
      );
    case 'resource control policy':
      return fixOf(
        `A ${policy} ${refuses} ${what}. It applies to that account's resources, whatever their own policies allow: ${change}.`,
        ...findPolicy(denial, where.account, 'RESOURCE_CONTROL_POLICY'),
      );
    case 'VPC endpoint policy':
      return fixOf(
        `A ${policy} ${refuses} ${what}. The endpoint is in the VPC that Rollcall runs in: in its policy, ${change}. With credentials for that VPC's account and region:`,
        {
          run: sh`aws ec2 describe-vpc-endpoints --filters ${`Name=service-name,Values=*.${call.split(':')[0]}`} --query ${'VpcEndpoints[].[VpcEndpointId,VpcId,PolicyDocument]'}`,
        },
      );
    case 'permissions boundary':
      return fixOf(
        `The ${policy} of ${caller} ${refuses} ${what}. A boundary limits what other policies grant. In the boundary, ${change}. With credentials for ${callersAccount}, see which policy it is:`,
        callerArn && !pathlessArn(callerArn)
          ? { run: sh`aws iam get-user --user-name ${iamNameOf(callerArn)} --query User.PermissionsBoundary` }
          : showRole(callerArn, 'PermissionsBoundary'),
      );
    case 'session policy':
      return `A ${policy} ${refuses} ${what}. Rollcall passes none, so it came with the credentials of ${caller}: use credentials without it, or change it where they are issued.`;
    case 'identity-based policy':
      return fixOf(
        `The IAM policy of ${caller}${denial.policyArn ? ` (${denial.policyArn})` : ''} ${refuses} ${what}. In ${callersAccount}, ${change}.`,
        !denial.explicit &&
          (assuming
            ? "Rollcall's stack lets the auditor assume only the role that memberRoleName and rolePath name: check those, and deploy it again."
            : "The member role's template grants every permission needed (docs/security.md): if the role is older than Rollcall, deploy the template again."),
      );
    default:
      return fixOf(
        `The ${policy} ${refuses} ${what}. In that policy, ${change}.`,
        ...(assuming
          ? [`With credentials for ${inAccount(where)}:`, showRole(principalArn, 'AssumeRolePolicyDocument')]
          : []),
      );
  }
}

export function blindFix(scope: Scope, missing: Missing, reason: CoverageReason, principalArn?: string): string {
  const denial = policyDenialOf(missing.reason);
  if (denial) return policyFix(scope, missing.call, denial, principalArn);
  if (/RegionDisabledException|STS is not activated/.test(missing.reason)) {
    const account = /for account: ?(\d{12})/.exec(missing.reason)?.[1] ?? scope.account;
    return `Rollcall assumes its role in ${inAccount(scope)} through STS in the region that Rollcall runs in, and account ${account} has deactivated STS there. Activate it in that account's IAM console, under Account settings, Security Token Service (STS).`;
  }
  if (reason === 'role-not-assumable') {
    return fixOf(
      `AWS does not say why it refused. Most often ${principalArn ? `role ${principalArn}` : 'the member role'} is missing, or does not trust the auditor. With credentials for ${inAccount(scope)}, check the role:`,
      showRole(principalArn, 'AssumeRolePolicyDocument'),
      "If it is missing, add the account to the StackSet, or deploy templates/member-role.yaml there (docs/accounts.md). If it is there and trusts the auditor, look for a policy of the organization, or of the auditor's own role, that denies sts:AssumeRole.",
    );
  }
  if (reason === 'denied')
    return `In ${inAccount(scope)}, allow ${missing.call} for ${principalArn ?? 'the caller'}. The member role's template grants every permission needed (docs/security.md). If it is allowed already, look for a service control policy or a permissions boundary that denies it.`;
  return fixOf(
    `The next sweep tries again. To check whether it still fails, with credentials for ${inAccount(scope)}:`,
    {
      run: sh`rollcall scan --region ${scope.region}`,
    },
  );
}
