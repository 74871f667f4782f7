import type { AwsCredentialIdentity, AwsCredentialIdentityProvider } from '@smithy/types';
import { liveAws } from './live.js';
import { rereadProfiles } from './profiles.js';
import type { RenewableCredentials } from './renewal.js';

const isSame = (a: AwsCredentialIdentity, b: AwsCredentialIdentity) =>
  a.accessKeyId === b.accessKeyId && a.secretAccessKey === b.secretAccessKey && a.sessionToken === b.sessionToken;

/**
 * The user's credentials, which they may renew while a command runs. An SDK provider keeps keys that have no expiry for
 * ever, and remembers a failed sign-in, so one that fails or is refused gives way to a new one.
 */
export function userCredentials(profile?: string): RenewableCredentials {
  let working: AwsCredentialIdentityProvider | undefined;
  let pending: Promise<AwsCredentialIdentity> | undefined;

  async function load(): Promise<AwsCredentialIdentity> {
    working = undefined;
    await rereadProfiles();
    const provider = liveAws(profile).credentials;
    const identity = await provider();
    working = provider;
    return identity;
  }
  /** Requests that fail side by side share one sign-in, which may run a program. */
  function reload(): Promise<AwsCredentialIdentity> {
    pending ??= load().finally(() => {
      pending = undefined;
    });
    return pending;
  }
  const current = () => working?.().catch(reload) ?? reload();
  const renew = async (refused: AwsCredentialIdentity) =>
    !isSame(await current(), refused) || !isSame(await reload(), refused);
  return Object.assign(current, { memoized: true as const, renew });
}
