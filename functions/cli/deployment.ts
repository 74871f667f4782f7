// Commands are registered from this file at start-up, so whatever needs the SDK is imported late.
import { type Command, Option } from 'commander';
import type { ApiClient } from '../../shared/api/client.js';
import type { AwsSession } from '../../shared/aws/session.js';
import { InputError } from '../../shared/model/errors.js';
import { DEFAULT_STACK_NAME, OUTPUTS } from '../../shared/model/names.js';
import { isLoopback } from '../../shared/text/url.js';

/** What a request to this machine is signed for. */
const LOCAL_REGION = 'local';

export interface StackOptions {
  stack?: string;
  profile?: string;
  region?: string;
}

export interface ApiOptions extends StackOptions {
  apiUrl?: string;
}

/** Adds `--stack`, `--profile` and `--region`, which say where Rollcall is deployed. */
export const withStackOptions = (command: Command): Command =>
  command
    .option('--stack <name>', `the deployed stack (default: ${DEFAULT_STACK_NAME})`)
    .option('--profile <name>', 'the AWS profile to use')
    .option('--region <region>', "the region that Rollcall is deployed in (default: the profile's)");

/** Adds the stack's options and `--api-url`. */
export const withApiOptions = (command: Command): Command =>
  withStackOptions(command).addOption(
    new Option('--api-url <url>', "the findings API, instead of reading it from the stack's outputs").env(
      'ROLLCALL_API_URL',
    ),
  );

async function regionOf(options: StackOptions): Promise<string> {
  const { configuredRegion } = await import('../../shared/aws/cloudformation.js');
  const { regionSchema } = await import('../../shared/config/fleet-settings.js');
  const region = options.region ?? (await configuredRegion(options.profile));
  if (!region) throw new InputError('No region is set. Give the one that Rollcall is deployed in with --region.');
  if (!regionSchema.safeParse(region).success) {
    throw new InputError(`${JSON.stringify(region)} is not a region such as eu-west-1.`);
  }
  return region;
}

export interface DeployedStack {
  /** The caller's own credentials, in the stack's region. */
  aws: AwsSession;
  /** Throws an `InputError` when the stack lacks it. */
  output(name: keyof typeof OUTPUTS): string;
}

export async function connectStack(options: StackOptions): Promise<DeployedStack> {
  const { readStackOutputs } = await import('../../shared/aws/cloudformation.js');
  const { liveAws } = await import('../../shared/aws/live.js');
  const { openSession } = await import('../../shared/aws/session.js');
  const { stack = DEFAULT_STACK_NAME } = options;
  const aws = openSession(liveAws(options.profile), { region: await regionOf(options) });
  const outputs = await readStackOutputs(aws, stack);
  return {
    aws,
    output(name) {
      const value = outputs[OUTPUTS[name]];
      if (!value)
        throw new InputError(
          `Stack ${stack} has no output ${OUTPUTS[name]}. Check that it is a Rollcall stack, and that its deployment finished.`,
        );
      return value;
    },
  };
}

/** A client that signs its requests to the deployed findings API. */
export async function connectApi(options: ApiOptions): Promise<ApiClient> {
  const { apiClient } = await import('../../shared/api/client.js');
  const { regionOfApi, signedTransport } = await import('../../shared/aws/api-client.js');
  const { liveAws } = await import('../../shared/aws/live.js');
  const { userCredentials } = await import('../../shared/aws/user-credentials.js');
  const address = options.apiUrl || (await connectStack(options)).output('apiUrl');
  const url = URL.canParse(address) ? new URL(address) : undefined;
  // A signed request carries the session token, which must not cross a network in the clear.
  if (!url || !(url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url)))) {
    throw new InputError('The API URL must start with https://, or with http:// on this machine.');
  }
  const needsNoRegion = isLoopback(url) && (options.region ?? LOCAL_REGION) === LOCAL_REGION;
  const region = regionOfApi(url) ?? (needsNoRegion ? LOCAL_REGION : await regionOf(options));
  if (options.region && options.region !== region) {
    throw new InputError(`--region is where Rollcall is deployed, but the API URL is in ${region}.`);
  }
  const aws = { ...liveAws(options.profile), credentials: userCredentials(options.profile) };
  return apiClient(signedTransport(aws, url, region));
}
