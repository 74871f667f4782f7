import { Sha256 } from '@aws-crypto/sha256-js';
import { STSClient } from '@aws-sdk/client-sts';
import { SignatureV4 } from '@smithy/signature-v4';
import type { AwsCredentialIdentity, AwsCredentialIdentityProvider } from '@smithy/types';
import type { AwsSession } from '../aws/session.js';
import { MINUTE_MS } from '../model/time.js';

/** The AWS CLI's order. */
const QUERY_KEYS = [
  'Action',
  'Version',
  'X-Amz-Algorithm',
  'X-Amz-Credential',
  'X-Amz-Date',
  'X-Amz-Expires',
  'X-Amz-SignedHeaders',
  'X-Amz-Security-Token',
  'X-Amz-Signature',
];

/** The authenticator refuses the signer's default of an hour. A token is good for 15 minutes whatever this says. */
const EXPIRES_SECONDS = 60;
const REUSE_MS = 10 * MINUTE_MS;

export interface TokenSubject {
  clusterId: string;
  region: string;
  credentials: AwsCredentialIdentityProvider;
}

async function sign(aws: AwsSession, { clusterId, region }: TokenSubject, credentials: AwsCredentialIdentity) {
  // The SDK's rules know each partition's host. An endpoint override is left out: the authenticator takes only AWS's hosts.
  const { config } = aws.client('sts', STSClient);
  const { hostname } = config.endpointProvider({ Region: region, UseFIPS: await config.useFipsEndpoint() }).url;
  const { query = {} } = await new SignatureV4({ service: 'sts', region, credentials, sha256: Sha256 }).presign(
    {
      method: 'GET',
      protocol: 'https:',
      hostname,
      path: '/',
      query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
      headers: { host: hostname, 'x-k8s-aws-id': clusterId },
    },
    { expiresIn: EXPIRES_SECONDS, signingDate: new Date(aws.clock.now()) },
  );
  const pairs = QUERY_KEYS.filter((key) => query[key]).map((key) => `${key}=${encodeURIComponent(String(query[key]))}`);
  return `k8s-aws-v1.${Buffer.from(`https://${hostname}/?${pairs.join('&')}`).toString('base64url')}`;
}

/**
 * What `aws eks get-token` prints, signed in process. A token is reused for a while, because the cluster calls STS for
 * each new one.
 */
export function eksTokens(aws: AwsSession, subject: TokenSubject): () => Promise<string> {
  let last: { token: string; renewAt: number } | undefined;
  return async () => {
    const now = aws.clock.now();
    if (last && now < last.renewAt) return last.token;
    const credentials = await subject.credentials();
    const renewAt = Math.min(now + REUSE_MS, (credentials.expiration?.getTime() ?? Infinity) - MINUTE_MS);
    last = { token: await sign(aws, subject, credentials), renewAt };
    return last.token;
  };
}
