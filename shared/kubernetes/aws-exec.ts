import { parseArgs } from 'node:util';
import type { AwsCredentialIdentity } from '@smithy/types';
import type { ExecEntry } from './kubeconfig.js';

/** What an `exec` entry asks of `aws eks get-token` or `aws-iam-authenticator token`. */
export interface AwsExec {
  clusterId: string;
  region?: string;
  role?: { arn: string; externalId?: string; sessionName?: string };
  /** Whose credentials its options and environment choose, if they choose any. */
  source?: { profile?: string; keys?: AwsCredentialIdentity; configFilepath?: string; filepath?: string };
}

const valued = { type: 'string' } as const;
const OPTIONS = {
  'cluster-name': valued,
  'cluster-id': { ...valued, short: 'i' },
  region: valued,
  profile: valued,
  // The AWS CLI takes abbreviations, and update-kubeconfig writes --role for --role-arn.
  role: { ...valued, short: 'r' },
  'role-arn': valued,
  'external-id': { ...valued, short: 'e' },
  'session-name': { ...valued, short: 's' },
  output: valued,
};

/** "aws" for `C:\bin\aws.exe`. */
export const commandName = ({ command }: ExecEntry): string =>
  command.replace(/^.*[\\/]/, '').replace(/\.(exe|cmd)$/i, '');

export const envOf = ({ env }: ExecEntry): Record<string, string> =>
  Object.fromEntries(env.map(({ name, value = '' }) => [name, value]));

function sourceOf(profileOption: string | undefined, env: Record<string, string>): AwsExec['source'] {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (!profileOption && accessKeyId && secretAccessKey)
    return { keys: { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined } };
  const source = {
    profile: profileOption || env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || undefined,
    configFilepath: env.AWS_CONFIG_FILE || undefined,
    filepath: env.AWS_SHARED_CREDENTIALS_FILE || undefined,
  };
  return Object.values(source).some(Boolean) ? source : undefined;
}

/** Undefined for any other command, a wrapper such as aws-vault among them. */
export function awsExecOf(exec: ExecEntry | undefined): AwsExec | undefined {
  if (!exec) return undefined;
  const { values, positionals } = parseArgs({ args: exec.args, options: OPTIONS, strict: false });
  const option = (name: keyof typeof OPTIONS) => (typeof values[name] === 'string' ? values[name] : undefined);
  const name = commandName(exec);
  const signs = /^aws2?$/.test(name)
    ? positionals.includes('eks') && positionals.includes('get-token')
    : name === 'aws-iam-authenticator' && positionals.includes('token');
  const clusterId = option('cluster-name') ?? option('cluster-id');
  if (!signs || !clusterId) return undefined;

  const env = envOf(exec);
  const arn = option('role-arn') ?? option('role');
  return {
    clusterId,
    region: option('region') || env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined,
    role: arn ? { arn, externalId: option('external-id'), sessionName: option('session-name') } : undefined,
    source: sourceOf(option('profile'), env),
  };
}
