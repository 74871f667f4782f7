import type { ApiClient } from '../../../../shared/api/client.js';
import { HOUR_MS, iso } from '../../../../shared/model/time.js';
import type { Joins } from '../../../../shared/rollouts/answers.js';
import { readSource } from './api.js';
import type { Params } from './route.js';

export const RANGES = { 2: '2 h', 6: '6 h', 24: '24 h', 168: '7 d', 720: '30 d' };

const STEPS = 30;
/** As `rollcall joins`. */
const USUAL_HOURS = 168;
/** The sample's story is no longer. */
const SAMPLE_HOURS = 2;

export interface JoinsInRange extends Joins {
  /** Absent when the question gave its own start. */
  hours?: number;
}

/** The range is measured on the server's clock, which a replay has stopped. */
export async function readJoins(api: ApiClient, { hours: asked, since, ...query }: Params): Promise<JoinsInRange> {
  const { kind, now } = await readSource();
  const isValid = Number(asked) > 0 && Number(asked) < 1e6;
  if (asked && !isValid) throw new Error('hours: must be a number of hours, such as 24.');
  const hours = since ? undefined : Number(asked || (kind === 'sample' ? SAMPLE_HOURS : USUAL_HOURS));
  const end = Math.min(now, Date.parse(query.until ?? '') || now);
  const from = hours ? iso(end - hours * HOUR_MS) : since;
  return { ...(await api.get<Joins>('/joins', { ...query, since: from, steps: STEPS })), hours };
}

/** `cluster` takes a list of patterns, which a name must not be mistaken for. */
export const launchFilterOf = ({ account, region, cluster }: Params): Params => ({
  account,
  region,
  [/[,*]/.test(cluster ?? '') ? 'exactCluster' : 'cluster']: cluster,
});
