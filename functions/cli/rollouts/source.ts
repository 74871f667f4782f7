import type { Command } from 'commander';
import { apiClient } from '../../../shared/api/client.js';
import { CallError, InputError, NoStackError } from '../../../shared/model/errors.js';
import type { Finding } from '../../../shared/model/finding.js';
import type { FleetInventory, Joins, PeriodReport, Rollout } from '../../../shared/rollouts/answers.js';
import type { Dimension } from '../../../shared/rollouts/dimensions.js';
import type { LaunchFilter } from '../../../shared/rollouts/selection.js';
import { printable } from '../../../shared/text/printable.js';
import { isPattern } from '../../../shared/text/wildcard.js';
import { type ApiOptions, connectApi } from '../deployment.js';
import type { SourceOptions } from '../scan/sources.js';
import type { Moment } from './arguments.js';
import { deployedSource } from './deployed.js';

export interface LaunchOptions
  extends Omit<SourceOptions, 'account'>,
    Pick<ApiOptions, 'stack' | 'apiUrl'>,
    Omit<LaunchFilter, 'region' | 'cluster'> {
  live?: boolean;
  sample?: boolean;
  clusterRegion?: string;
  since?: Moment;
  until?: Moment;
}

export interface LaunchQuestion extends LaunchFilter {
  since?: string;
  until?: string;
}

/** A deployment, or looks at AWS or a fleet file. Each question reads afresh. */
export interface HistorySource {
  kind: 'deployment' | 'live' | 'fleet-file' | 'sample';
  /** When it was opened, by its own clock. */
  now: number;
  joins(question: LaunchQuestion, by: Dimension[]): Promise<Joins>;
  inventory(filter: LaunchFilter, by: Dimension[]): Promise<FleetInventory>;
  rollout(question: LaunchQuestion & { ami: string; splitAt?: string }): Promise<Rollout>;
  report(question: LaunchQuestion): Promise<PeriodReport>;
  /** Those that may explain the failures of a rollout that it has just given. */
  findings(rollout: Rollout): Promise<Finding[]>;
  /** For an answer with nothing in it: the accounts and regions that a look read. */
  lookedIn?(): string | undefined;
  stop?(): Promise<void>;
}

function questionOf(options: LaunchOptions, { now }: HistorySource): LaunchQuestion {
  const { account, clusterRegion: region, cluster, team, group, type, zone, capacityType, ami, since, until } = options;
  const filter = { account, region, cluster, team, group, type, zone, capacityType, ami };
  return { ...filter, since: since?.(now), until: until?.(now) };
}

/** The option, if there is one, that a deployment has no use for. */
function optionOfALook(options: LaunchOptions): string | undefined {
  const { live, fleet, org, roleName, kubeconfig, context, podNamespace, config, profile = [], region = [] } = options;
  const given = {
    '--live': live,
    '--fleet': fleet !== undefined,
    '--org': org,
    '--role-name': roleName,
    '--kubeconfig': kubeconfig,
    '--context': context,
    '--pod-namespace': podNamespace,
    '--config': config,
    '--region all': region.includes('all'),
    'A second --region': region.length > 1,
    'A second --profile': profile.length > 1,
    'A pattern in --profile': profile.some(isPattern),
  };
  return Object.entries(given).find(([, value]) => value)?.[0];
}

async function sampleSource(): Promise<HistorySource> {
  const { send, now, stop } = await (await import('../dashboard/embedded.js')).embedSample(Date.now());
  console.error('This is a synthetic sample fleet. No AWS account is read.');
  return { ...deployedSource(apiClient(send)), kind: 'sample', now: now(), stop };
}

/** The deployment, unless the options ask for one look, or name no deployment and there is none. */
async function openHistorySource(command: Command): Promise<HistorySource> {
  const options = command.opts<LaunchOptions>();
  const { stack, apiUrl, profile, region } = options;
  const look = async () => (await import('./one-look.js')).oneLookSource(options);
  if (options.cluster?.length === 0) throw new InputError('--cluster needs a name.');
  const ofALook = optionOfALook(options);
  const named = stack ? '--stack' : command.getOptionValueSource('apiUrl') === 'cli' && '--api-url';
  if (options.sample) {
    if (ofALook || named) throw new InputError(`${ofALook || named} cannot go with --sample.`);
    return sampleSource();
  }
  if (ofALook && named)
    throw new InputError(`${ofALook} is for a look without the deployment, and cannot go with ${named}.`);
  if (ofALook) return look();
  try {
    return deployedSource(await connectApi({ stack, apiUrl, profile: profile?.[0], region: region?.[0] }));
  } catch (error) {
    if (error instanceof CallError && error.kind === 'denied')
      throw new InputError(`The stack could not be read: ${error.message} To look without it, add --live.`);
    if (named || !(error instanceof NoStackError)) throw error;
    console.error(printable(`${error.message} Taking one look at this account and region instead.`));
    return look();
  }
}

/** Makes a command's action of `run`, which gets the source that the options mean. */
export const withHistorySource =
  <Options extends LaunchOptions>(
    run: (source: HistorySource, question: LaunchQuestion, options: Options) => Promise<void>,
  ) =>
  async (command: Command): Promise<void> => {
    const options = command.opts<Options>();
    const source = await openHistorySource(command);
    try {
      await run(source, questionOf(options, source), options);
    } finally {
      await source.stop?.();
    }
  };
