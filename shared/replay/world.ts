import type { RetryStrategyV2, RetryToken } from '@smithy/types';
import type { Target } from '../aws/session.js';
import type { World } from '../kubernetes/world.js';
import { arnParts } from '../model/arn.js';
import { CallError } from '../model/errors.js';
import type { Clock } from '../model/time.js';
import type { CallSite } from './call.js';
import { descriptorOf } from './calls/index.js';
import { standingClock } from './clock.js';
import { notImplemented } from './errors.js';
import { errorOf, trackFaults } from './faults.js';
import { entryOf } from './fleet-key.js';
import type { Fleet } from './fleet-schema.js';
import { answerKubernetes } from './kubernetes.js';
import { type Listings, pagesBefore } from './paging.js';
import { delivered } from './printed.js';

/** As many as against live AWS. */
const MAX_ATTEMPTS = 4;

const tokenFor = (retries: number): RetryToken => ({ getRetryCount: () => retries, getRetryDelay: () => 0 });

/** Retries what the SDK's standard strategy does, without its wait. */
const retryAtOnce: RetryStrategyV2 = {
  acquireInitialRetryToken: async () => tokenFor(0),
  async refreshRetryTokenForRetry(token, { errorType }) {
    const attempts = token.getRetryCount() + 1;
    if (attempts >= MAX_ATTEMPTS || (errorType !== 'THROTTLING' && errorType !== 'TRANSIENT'))
      throw new Error('No retry');
    return tokenFor(attempts);
  },
  recordSuccess() {},
};

/** Stated outright, so that the SDK reads none of them from the user's own AWS configuration. */
const CLIENT_SETTINGS = {
  retryStrategy: retryAtOnce,
  maxAttempts: MAX_ATTEMPTS,
  endpoint: 'https://replay.invalid',
  requestHandler: { handle: () => Promise.reject(new Error('A replayed call must never reach the network.')) },
  defaultsMode: 'standard',
  useFipsEndpoint: false,
  useDualstackEndpoint: false,
  userAgentAppId: 'replay',
  authSchemePreference: [],
};

/** The account that a call is about: the role's for AssumeRole, and otherwise the client's. */
export const accountOfCall = (target: Target, input: Record<string, unknown>): string | undefined =>
  target.service === 'sts' && typeof input.RoleArn === 'string' ? arnParts(input.RoleArn)?.account : target.account;

const tokenOfCall = (input: Record<string, unknown>): unknown => input.NextToken ?? input.nextToken ?? input.Marker;

/** Answers the real SDK clients and the Kubernetes reader from the fleet, which it reads again on each call. */
export function replayWorld(fleet: Fleet, clock: Clock = standingClock(Date.parse(fleet.now))): World {
  const findFault = trackFaults();
  const listings: Listings = { begun: 0, open: new Map() };

  function siteOf(accountId = Object.keys(fleet.accounts)[0] ?? '', regionName: string): CallSite {
    const account = entryOf(fleet.accounts, accountId) ?? {};
    const region = entryOf(account.regions, regionName) ?? {};
    return { fleet, accountId, account, regionName, region, now: clock.now(), listings };
  }

  function answer(target: Target, name: string, input: Record<string, unknown>): object {
    const call = `${target.service}:${name}`;
    const descriptor = descriptorOf(call);
    if (!descriptor) throw notImplemented(call);
    const unknown = Object.keys(input).find((key) => input[key] !== undefined && !descriptor.parameters.includes(key));
    if (unknown) throw notImplemented(`the parameter ${unknown} of ${call}`);

    const site = siteOf(accountOfCall(target, input), target.region);
    const attempt = { call, pagesBefore: pagesBefore(tokenOfCall(input)), request: () => JSON.stringify(input) };
    const fault = findFault(site, attempt);
    if (fault) throw errorOf(fault);
    return delivered(descriptor.answer(input, site)) as object;
  }

  return {
    aws: {
      clock,
      credentials: async () => ({ accessKeyId: 'replay', secretAccessKey: 'replay' }),
      configure: () => CLIENT_SETTINGS,
      // In place of the deserialiser, so that paginators, retries and signing all run.
      intercept: (client, target) =>
        client.middlewareStack.add(
          (_next, { commandName = '' }) =>
            async ({ input }) => ({
              output: {
                ...answer(target, commandName.replace(/Command$/, ''), input),
                $metadata: { httpStatusCode: 200 },
              },
              response: { statusCode: 200, headers: {} },
            }),
          { step: 'deserialize', priority: 'high' },
        ),
    },
    async connect(cluster) {
      const here = () => siteOf(cluster.scope.account, cluster.scope.region);
      if (cluster.flavour !== 'eks' && !entryOf(here().region.kubernetes, cluster.name))
        throw new CallError('kubernetes:connect', 'no-credentials', `There is no kubeconfig for ${cluster.name}.`);
      return async (path) => answerKubernetes(cluster, path, here(), findFault);
    },
  };
}
