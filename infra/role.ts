import { Aws, Validations } from 'aws-cdk-lib';
import { ManagedPolicy, PolicyDocument, Role, type RoleProps } from 'aws-cdk-lib/aws-iam';
import type { Construct } from 'constructs';
import { permissionsOf, type RoleName, type Switch } from './permissions/actions.js';
import { type ResourceArns, statementsOf } from './permissions/statements.js';

export const arnOf = (service: string, region: string, resource: string, account = Aws.ACCOUNT_ID): string =>
  `arn:${Aws.PARTITION}:${service}:${region}:${account}:${resource}`;

export interface RoleOptions extends Pick<RoleProps, 'assumedBy' | 'roleName' | 'description'> {
  grantsOf: RoleName;
  arns: ResourceArns<string>;
  /** Those that are on have a truthy value. */
  switches: Partial<Record<Switch, unknown>>;
  rolePath: string;
  permissionsBoundary?: string;
}

/** A role with exactly what the table of actions grants it. */
export function createRole(scope: Construct, options: RoleOptions): Role {
  const { grantsOf, arns, switches, rolePath, permissionsBoundary, ...props } = options;
  const permissions = permissionsOf(grantsOf).filter(({ needs }) => !needs || switches[needs]);
  const role = new Role(scope, 'Role', {
    ...props,
    path: rolePath,
    permissionsBoundary: permissionsBoundary
      ? ManagedPolicy.fromManagedPolicyName(scope, 'Boundary', permissionsBoundary)
      : undefined,
    inlinePolicies: { rollcall: PolicyDocument.fromJson({ Statement: statementsOf(permissions, arns) }) },
  });
  Validations.of(role).acknowledge({
    id: 'AwsSolutions-IAM5',
    reason:
      'No action has a wildcard. A resource has one where AWS offers no narrower scope, or where the names cannot be known at deployment: clusters, accounts, log streams, the suffix of a secret. docs/security.md lists each.',
  });
  return role;
}
