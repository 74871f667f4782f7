import { parseKnownFiles } from '@smithy/core/config';
import { arnParts } from '../model/arn.js';

/** What the AWS config and credentials files say of a profile, without signing in. */
export interface AwsProfile {
  name: string;
  /** Absent for keys and most credential processes, of which only STS knows the account. */
  account?: string;
  /** How its credentials are renewed. `profile` is the one at the end of its `source_profile` chain. */
  signIn?: { kind: 'sso' | 'console'; profile: string; session?: string; region?: string };
  /** A mistake for which the SDK has no message. */
  mistake?: string;
}

type Sections = Awaited<ReturnType<typeof parseKnownFiles>>;

/** The SDK keeps other kinds of section among the profiles, under these prefixes. */
const NOT_A_PROFILE = /^(sso-session|services|profile)\./;

function signInOf(name: string, sections: Sections, visited: string[] = []): AwsProfile['signIn'] {
  const { role_arn, source_profile, sso_session, sso_start_url, sso_region, login_session } = sections[name] ?? {};
  if (role_arn && source_profile && source_profile !== name)
    return visited.includes(name) ? undefined : signInOf(source_profile, sections, [...visited, name]);
  const session = sso_session ?? sso_start_url;
  const region = sso_region ?? sections[`sso-session.${sso_session}`]?.sso_region;
  if (session) return { kind: 'sso', profile: name, session, region };
  return login_session ? { kind: 'console', profile: name } : undefined;
}

function mistakeOf(name: string, sections: Sections): string | undefined {
  const { profile = name } = signInOf(name, sections) ?? {};
  const session = sections[profile]?.sso_session;
  if (!session || sections[`sso-session.${session}`]) return;
  return `Profile ${profile} has sso_session = ${session}, and there is no section [sso-session ${session}].`;
}

/** The SDK reads each of the two files once in a process. This replaces its copies, for every provider. */
export const rereadProfiles = (): Promise<Sections> => parseKnownFiles({ ignoreCache: true });

/** The profiles as the SDK reads them now. A file that is missing or unreadable has none. */
export async function listProfiles(): Promise<AwsProfile[]> {
  const sections = await rereadProfiles();
  return Object.entries(sections)
    .filter(([name]) => !NOT_A_PROFILE.test(name))
    .map(([name, { role_arn, sso_account_id, login_session, aws_account_id }]) => ({
      name,
      account: [
        arnParts(role_arn ?? '')?.account,
        sso_account_id,
        arnParts(login_session ?? '')?.account,
        aws_account_id,
      ].find((id) => /^\d{12}$/.test(id ?? '')),
      signIn: signInOf(name, sections),
      mistake: mistakeOf(name, sections),
    }));
}

/** For messages. */
export const profileFiles = (): string[] => [
  process.env.AWS_CONFIG_FILE || '~/.aws/config',
  process.env.AWS_SHARED_CREDENTIALS_FILE || '~/.aws/credentials',
];
