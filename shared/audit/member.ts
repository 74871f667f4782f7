import { listEnabledRegions } from '../aws/instances.js';
import { credentialsOfRole, noKeptCredentials } from '../aws/kept-credentials.js';
import { type AwsEnvironment, type AwsSession, openSession, type SessionOptions } from '../aws/session.js';
import type { FleetSettings } from '../config/fleet-settings.js';
import type { Scope } from '../model/fleet.js';
import { attempt, ifRead, type Missing, type Reading } from '../model/reading.js';
import { listScopes } from '../store/scopes.js';
import type { EnterOther } from './other-accounts.js';
import type { SweepPorts } from './ports.js';

export const memberRoleArn = (
  { partition, account }: Pick<Scope, 'partition' | 'account'>,
  { rolePath, memberRoleName }: Pick<FleetSettings, 'rolePath' | 'memberRoleName'>,
): string => `arn:${partition}:iam::${account}:role${rolePath}${memberRoleName}`;

/** A session as the role, in the region of `options`. That should be the home region, which is sure to be enabled. */
export function enterAccount(
  environment: AwsEnvironment,
  account: string,
  roleArn: string,
  options: SessionOptions,
  kept = noKeptCredentials(),
): Promise<Reading<AwsSession>> {
  return attempt('sts:AssumeRole', async () => {
    const credentials = await credentialsOfRole(openSession(environment, options), roleArn, kept);
    return openSession(environment, { ...options, account, credentials });
  });
}

/** A deployment's way into an account: its member role. `afresh` assumes it again, whatever is kept. */
export function enterAsMember(
  { account }: Pick<Scope, 'account'>,
  { aws, home, settings, keptCredentials }: SweepPorts,
  { afresh, ...options }: Omit<SessionOptions, 'region'> & { afresh?: boolean },
): Promise<Reading<AwsSession>> {
  const roleArn = memberRoleArn({ ...home, account }, settings);
  if (afresh) keptCredentials?.sessions.delete(roleArn);
  return enterAccount(aws, account, roleArn, { ...options, region: home.region }, keptCredentials);
}

/** The way into another audited account, such as the owner of a shared VPC. */
export const otherMembers =
  (ports: SweepPorts, options: Omit<SessionOptions, 'region'>): EnterOther =>
  async (account) =>
    (await listScopes(ports.table, account)).length > 0 ? enterAsMember({ account }, ports, options) : undefined;

/** An opt-in region that the account has not enabled refuses all credentials, and can hold nothing. */
export async function isRegionDisabled(region: string, refusal: Missing, member: AwsSession): Promise<boolean> {
  if (refusal.kind !== 'unauthorized' || region === member.region) return false;
  const enabled = await ifRead(() => listEnabledRegions(member));
  return enabled !== undefined && !enabled.includes(region);
}
