import pLimit from 'p-limit';
import { tickOf } from '../../../shared/dispatch/schedule.js';
import type { ApiTransport } from '../../../shared/model/api-transport.js';
import { MINUTE_MS, SECOND_MS } from '../../../shared/model/time.js';
import type { Fleet } from '../../../shared/replay/fleet-file.js';
import { SAMPLE_STORY_MS, unfoldingSample } from '../../../shared/replay/sample/sample-fleet.js';
import { createHandler } from '../../api/handler.js';
import { silentObservers } from '../../local/invocation.js';
import { type Pipeline, type PipelineOptions, startPipeline } from '../../local/pipeline.js';
import { localGateway } from './gateway.js';
import type { Backend } from './server.js';

/** The API's real handler on the pipeline's table. Time stands still, but for one tick when a sweep is asked for. */
function backendOf({ table, clock, home, runHandlers, stop }: Pipeline): Backend {
  const caller = `arn:${home.partition}:iam::${home.account}:user/local`;
  const gateway = localGateway(createHandler({ table, ...silentObservers() }), caller);
  const inTurn = pLimit(1);
  async function sweepInNextMinute(): Promise<void> {
    await clock.sleep(tickOf(clock.now()) + MINUTE_MS - clock.now());
    // The next request must come after this sweep, or this sweep would pass for its answer.
    await runHandlers().finally(() => clock.sleep(SECOND_MS));
  }
  const answer: ApiTransport = async (request) => {
    const response = await gateway(request);
    if (request.path === '/sweeps' && response.status === 202) await inTurn(sweepInNextMinute);
    return response;
  };
  const underWay = new Set<Promise<unknown>>();
  return {
    send(request) {
      const response = answer(request).finally(() => underWay.delete(response));
      underWay.add(response);
      return response;
    },
    now: clock.now,
    // A table that closes in the middle of a read throws where nothing can catch it.
    stop: () => Promise.allSettled(underWay).then(stop),
  };
}

async function embed(options: PipelineOptions, play: (pipeline: Pipeline) => Promise<void>): Promise<Backend> {
  const pipeline = await startPipeline(options);
  try {
    await play(pipeline);
  } catch (error) {
    await pipeline.stop();
    throw error;
  }
  return backendOf(pipeline);
}

export const embedFleet = (fleet: Fleet): Promise<Backend> =>
  embed({ fleet, isOneLook: true }, (pipeline) => pipeline.tick());

/** Plays the sample's story up to `now`, so that its findings have a history. */
export function embedSample(now: number): Promise<Backend> {
  const story = unfoldingSample(tickOf(now) - SAMPLE_STORY_MS);
  return embed({ fleet: story.file }, async ({ clock, tick }) => {
    while (clock.now() <= now) {
      story.advanceTo(clock.now());
      await tick();
    }
  });
}
