import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import type { AwsSession } from './session.js';

/** The current value of a secret in the session's region. Never log or store it. */
export async function readSecret(aws: AwsSession, nameOrArn: string): Promise<string> {
  const { SecretString, SecretBinary } = await aws
    .client('secretsmanager', SecretsManagerClient)
    .send(new GetSecretValueCommand({ SecretId: nameOrArn }));
  return SecretString ?? new TextDecoder().decode(SecretBinary);
}
