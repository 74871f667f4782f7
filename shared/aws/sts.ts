import { AssumeRoleCommand, GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import type { AwsCredentialIdentity } from '@smithy/types';
import { arnParts } from '../model/arn.js';
import type { AwsSession } from './session.js';

const SESSION_NAME = 'rollcall';

/** Ask the home region's STS: its tokens work everywhere, while an opt-in region's must be enabled in both accounts. */
export async function assumeRole(aws: AwsSession, RoleArn: string): Promise<AwsCredentialIdentity> {
  const { Credentials } = await aws
    .client('sts', STSClient)
    .send(new AssumeRoleCommand({ RoleArn, RoleSessionName: SESSION_NAME }));
  if (!Credentials?.AccessKeyId || !Credentials.SecretAccessKey) throw new Error('AssumeRole returned no credentials.');
  const { AccessKeyId: accessKeyId, SecretAccessKey: secretAccessKey, SessionToken: sessionToken } = Credentials;
  return { accessKeyId, secretAccessKey, sessionToken, expiration: Credentials.Expiration };
}

export interface Caller {
  partition: string;
  account: string;
  /** A role session's, or a user's. */
  principalArn: string;
}

export async function whoAmI(aws: AwsSession): Promise<Caller> {
  const { Account = '', Arn = '' } = await aws.client('sts', STSClient).send(new GetCallerIdentityCommand({}));
  return {
    partition: arnParts(Arn)?.partition ?? '',
    account: Account,
    principalArn: Arn,
  };
}
