import pLimit from 'p-limit';
import { type Settings, type SettingsInput, settingsSchema } from '../../shared/config/settings.js';
import { tickOf } from '../../shared/dispatch/schedule.js';
import type { World } from '../../shared/kubernetes/world.js';
import type { TopicMessage } from '../../shared/model/alert.js';
import { InputError } from '../../shared/model/errors.js';
import type { Scope } from '../../shared/model/fleet.js';
import { type Clock, MINUTE_MS } from '../../shared/model/time.js';
import { steppedClock } from '../../shared/replay/clock.js';
import { type Fleet, scopesOf } from '../../shared/replay/fleet-file.js';
import { replayWorld } from '../../shared/replay/world.js';
import { startEmbeddedTable } from '../../shared/store/embedded.js';
import type { Table } from '../../shared/store/table.js';
import { createHandler as createAudit } from '../audit/handler.js';
import { createHandler as createDispatch } from '../dispatch/handler.js';
import { createHandler as createNotify } from '../notify/handler.js';
import { FifoQueue } from './fifo-queue.js';
import { contextOf, queueEventOf, silentObservers } from './invocation.js';
import { localTopics } from './topics.js';

export interface PipelineOptions {
  /** Read again by each call, so it can be changed between ticks. */
  fleet: Fleet;
  /** As in rollcall.config.yaml. Without `accounts`, `organization` or `regions`, those of the fleet. */
  settings?: SettingsInput;
  /** Without it, a stepped clock that starts at the fleet's `now`. */
  clock?: Clock;
  /** The fleet is one moment, and is swept once. */
  isOneLook?: boolean;
}

export interface Pipeline {
  table: Table;
  clock: Clock;
  settings: Settings;
  home: Scope;
  /** The alerts that notify has published, oldest first; and apart from them, its messages about risks. */
  messages: TopicMessage[];
  riskMessages: TopicMessage[];
  /** One minute: dispatch, the audits and notify, then a sleep until the next. If a handler failed, it then throws. */
  tick(): Promise<void>;
  /** The same without the sleep. */
  runHandlers(): Promise<void>;
  stop(): Promise<void>;
}

type Deployment = Pick<Pipeline, 'home' | 'settings'> & Pick<PipelineOptions, 'isOneLook'>;

/** The deployment that would audit the whole fleet from its first account and region. */
export function deploymentFor(fleet: Fleet, settings: SettingsInput = {}): Deployment {
  const scopes = scopesOf(fleet);
  const [home] = scopes;
  if (!home) throw new InputError('The fleet file has no active account with a region.');
  const names = new Map(scopes.map(({ account, accountName }) => [account, accountName]));
  const accounts = settings.organization ? undefined : [...names].map(([id, name]) => (name ? { id, name } : id));
  const regions = [...new Set(scopes.map(({ region }) => region))];
  return { home, settings: settingsSchema.parse({ accounts, regions, ...settings }) };
}

/** The pipeline over a fleet file and an embedded table. Nothing leaves the machine. */
export async function startPipeline({
  fleet,
  settings,
  isOneLook,
  clock = steppedClock(Date.parse(fleet.now)),
}: PipelineOptions): Promise<Pipeline> {
  const deployment = deploymentFor(fleet, settings);
  const table = await startEmbeddedTable(clock);
  return { ...pipelineOf({ ...deployment, isOneLook }, replayWorld(fleet, clock), table), stop: table.stop };
}

/** The real dispatch, audit and notify handlers in one process, on the table's clock. */
export function pipelineOf(
  { home, settings, isOneLook }: Deployment,
  world: World,
  table: Table,
): Omit<Pipeline, 'stop'> {
  const { clock } = table;
  const queue = new FifoQueue(clock);
  const { messages, riskMessages, ...topics } = localTopics(clock);
  const ports = { ...world, ...silentObservers(), home, settings, table };
  const dispatch = createDispatch({ ...ports, enqueue: queue.enqueue });
  const audit = createAudit({ ...ports, isOneLook });
  const notify = createNotify({ ...ports, ...topics });

  async function runHandlers(): Promise<void> {
    const failures: unknown[] = [];
    const note = (error: unknown) => failures.push(error);
    await dispatch({}, contextOf('dispatch', clock)).catch(note);
    for (let batch = queue.receive(); batch.length > 0; batch = queue.receive()) {
      await pLimit(settings.concurrentSweeps).map(batch, (message) =>
        audit(queueEventOf(message.body), contextOf('audit', clock)).then(() => queue.delete(message), note),
      );
    }
    await notify({}, contextOf('notify', clock)).catch(note);
    if (failures.length > 0) throw failures[0];
  }

  function tick(): Promise<void> {
    const nextAt = tickOf(clock.now()) + MINUTE_MS;
    return runHandlers().finally(() => clock.sleep(Math.max(0, nextAt - clock.now())));
  }

  return { table, clock, settings, home, messages, riskMessages, tick, runHandlers };
}
