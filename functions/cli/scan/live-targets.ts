import pLimit from 'p-limit';
import type { ScanTarget } from '../../../shared/audit/scan.js';
import { type AwsProfile, listProfiles, profileFiles } from '../../../shared/aws/profiles.js';
import type { World } from '../../../shared/kubernetes/world.js';
import { CallError, InputError } from '../../../shared/model/errors.js';
import { isPattern } from '../../../shared/text/wildcard.js';
import { listOf } from '../../../shared/text/words.js';
import { pickByName } from './names.js';
import { UnknownAccountError } from './places.js';
import { type FailedLogin, type Login, NoAccessError, signIn } from './sign-in.js';
import type { SourceOptions } from './sources.js';

const LOGINS_AT_ONCE = 8;

export interface LiveTargets {
  targets: ScanTarget[];
  /** Those of `--profile` that work, in its order. */
  profiles: string[];
  /** Profiles that read nothing, while others do. */
  failed: FailedLogin[];
}

const isFailed = (result: ScanTarget[] | FailedLogin): result is FailedLogin => !Array.isArray(result);

/** The accounts that the options mean, each with the credentials that read it. Throws when none can be read. */
export async function liveTargets(options: SourceOptions, worldOf: (profile?: string) => World): Promise<LiveTargets> {
  const { account: wanted, org, roleName } = options;
  const profiles = await listProfiles();
  const signInAll = (logins: Login[]) =>
    pLimit(LOGINS_AT_ONCE).map(logins, (login) => signIn(login, worldOf(login.name), options));
  const isWanted = (account: string) => wanted?.includes(account) ?? true;
  const readsOthers = org || roleName !== undefined;

  const logins: Login[] = options.profile
    ? namedProfiles(options.profile, profiles)
        .filter(({ account }) => readsOthers || account === undefined || isWanted(account))
        .map(loginOf)
    : [{ profile: profiles.find(({ name }) => name === (process.env.AWS_PROFILE || 'default')) }];
  let results = await signInAll(logins);
  const reached = () => results.flatMap((result) => (isFailed(result) ? [] : result));
  const unreached = () => wanted?.filter((id) => !reached().some(({ account }) => account === id)) ?? [];

  if (!options.profile && !readsOthers) {
    const others = profiles.filter(({ account }) => account !== undefined && unreached().includes(account));
    // The usual credentials are not needed once a profile is there for every account.
    const isNeeded = unreached().some((id) => !others.some(({ account }) => account === id));
    if (others.length > 0)
      results = [
        ...results.filter((result) => isNeeded || !isFailed(result)),
        ...(await signInAll(others.map(loginOf))),
      ];
  }

  const failures = results.filter(isFailed);
  const mayReach = (id: string) => failures.some(({ profile }) => readsOthers || (profile?.account ?? id) === id);
  const unknown = unreached().filter((id) => !mayReach(id));
  if (unknown.length > 0) throw unknownAccounts(unknown, reached(), options);
  const targets = withoutRepeats(reached().filter(({ account }) => isWanted(account)));
  if (targets.length === 0) throw nothingReadable(failures);
  // A profile of an unknown account cannot matter when every account that was named is read.
  const matters = ({ profile }: FailedLogin) =>
    !wanted || unreached().length > 0 || (profile?.account !== undefined && isWanted(profile.account));
  const working = logins.flatMap(({ name }) => (name && !failures.some((one) => one.name === name) ? name : []));
  return { targets, profiles: working, failed: failures.filter(matters) };
}

const loginOf = (profile: AwsProfile): Login => ({ name: profile.name, profile });

function namedProfiles(patterns: readonly string[], profiles: readonly AwsProfile[]): AwsProfile[] {
  const files = profileFiles().join(' or ');
  return pickByName(patterns, profiles, (pattern, offer) =>
    isPattern(pattern)
      ? new InputError(`No profile in ${files} matches ${pattern}. ${offer}`.trim())
      : new NoAccessError(`No usable AWS credentials for profile ${pattern}: it is not in ${files}. ${offer}`.trim()),
  );
}

function unknownAccounts(ids: string[], reached: ScanTarget[], { org, profile }: SourceOptions): InputError {
  const accounts = `${ids.length === 1 ? 'account' : 'accounts'} ${listOf(ids)}`;
  if (org) return new UnknownAccountError(`The organization has no active ${accounts}.`);
  const why = profile
    ? `None of these profiles is for ${accounts}.`
    : `Your credentials are for account ${reached[0]?.account ?? 'of another id'}, and no profile names ${accounts}.`;
  return new UnknownAccountError(`${why} Give a --profile for it, or a role to assume there with --role-name.`);
}

function nothingReadable([first, ...others]: readonly FailedLogin[]): Error {
  if (!first) return new InputError('There is no account to read.');
  if (others.length === 0) return first.error;
  const names = listOf(others.map(({ name = 'default' }) => name));
  const Kind = first.error instanceof NoAccessError ? NoAccessError : InputError;
  const cause =
    first.error instanceof CallError
      ? `Profile ${first.name ?? 'default'}: ${first.error.message}`
      : first.error.message;
  return new Kind(`${cause} ${others.length === 1 ? 'Profile' : 'Profiles'} ${names} failed too.`);
}

/** Two profiles can lead to one account. One that is in the account goes before a role that may be missing. */
function withoutRepeats(targets: readonly ScanTarget[]): ScanTarget[] {
  const seen = new Set<string>();
  return targets
    .toSorted((a, b) => Number(a.roleArn !== undefined) - Number(b.roleArn !== undefined))
    .flatMap((target) => {
      const fresh = [target.regions].flat().filter((region) => !seen.has(`${target.account}/${region}`));
      for (const region of fresh) seen.add(`${target.account}/${region}`);
      return fresh.length === 0 ? [] : { ...target, regions: target.regions === 'all' ? target.regions : fresh };
    });
}
