import type * as sdk from '@aws-sdk/client-iam';
import type { FleetRole } from '../fleet-shape.js';
import { awsError, type Operations, operation } from '../operation.js';

/** IAM's names ignore case. */
const isNamed = (name: string | undefined, asked: string | undefined) => name?.toLowerCase() === asked?.toLowerCase();

function withEncodedPolicy({ AssumeRolePolicyDocument: policy, ...role }: FleetRole) {
  const encoded = typeof policy === 'object' ? encodeURIComponent(JSON.stringify(policy)) : policy;
  return { ...role, AssumeRolePolicyDocument: encoded };
}

export const iamOperations: Operations = {
  GetInstanceProfile: operation<sdk.GetInstanceProfileRequest>(['InstanceProfileName'], (input, { account }) => {
    const name = input.InstanceProfileName;
    const profile = account.iam?.InstanceProfiles?.find((one) => isNamed(one.InstanceProfileName, name));
    if (!profile) throw awsError('NoSuchEntityException', `Instance Profile ${name} cannot be found.`, 404);
    return { InstanceProfile: { ...profile, Roles: (profile.Roles ?? []).map(withEncodedPolicy) } };
  }),

  GetRole: operation<sdk.GetRoleRequest>(['RoleName'], ({ RoleName }, { account }) => {
    const role = account.iam?.Roles?.find((one) => isNamed(one.RoleName, RoleName));
    if (!role) throw awsError('NoSuchEntityException', `The role with name ${RoleName} cannot be found.`, 404);
    return { Role: withEncodedPolicy(role) };
  }),
};
