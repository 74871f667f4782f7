import type { SilenceCover } from '../model/silence-cover.js';
import type { CoverRow } from './answers.js';
import { type ApiClient, collect } from './client.js';
import { unlessRouteMissing } from './failures.js';

/** What each active silence covers, by its id. Null when the deployment is too old to say. */
export async function readCovers(api: ApiClient): Promise<Map<string, SilenceCover> | null> {
  const rows = await unlessRouteMissing(collect(api.items<CoverRow>('/silences/covers')));
  return rows && new Map(rows.map(({ id, covers }) => [id, covers]));
}
