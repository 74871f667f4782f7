import { SAMPLE_STORY_MS, unfoldingSample } from '../../shared/replay/sample/sample-fleet.js';
import { type Pipeline, startPipeline } from './pipeline.js';

/** A pipeline that has watched the sample's story unfold, from `startAt`. Its first sweep found all well. */
export async function playSample(startAt?: number): Promise<Pipeline> {
  const fleet = unfoldingSample(startAt);
  const endAt = fleet.now + SAMPLE_STORY_MS;
  const pipeline = await startPipeline({ fleet: fleet.file });
  try {
    while (pipeline.clock.now() <= endAt) {
      fleet.advanceTo(pipeline.clock.now());
      await pipeline.tick();
    }
  } catch (error) {
    await pipeline.stop();
    throw error;
  }
  return pipeline;
}
