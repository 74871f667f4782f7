import * as z from 'zod';
import { LAUNCH_OUTCOMES } from '../../launches/record.js';
import { findingInstanceSchema } from '../../model/finding.js';
import { coverageRowSchema, findingRowSchema, pageSchema, riskRowSchema } from '../answers.js';

/** What the text turned out to be. A `mention` is an id or a name in a cause or its evidence. */
const MATCHED_FIELDS = ['id', 'instance', 'node', 'ami', 'mention', 'cluster', 'account', 'group', 'team'] as const;

const match = { matched: z.enum(MATCHED_FIELDS), why: z.string().describe('Why it matched, in a sentence.') };
const place = coverageRowSchema.pick({ account: true, accountName: true, region: true, cluster: true }).shape;

const searchResultSchema = z
  .discriminatedUnion('type', [
    z.object({
      type: z.literal('finding'),
      ...match,
      finding: findingRowSchema.describe('Its latest episode.'),
      episode: z.int().optional().describe('The earlier episode that matched.'),
      formerInstance: findingInstanceSchema.optional().describe('The instance, as it was when it was last listed.'),
    }),
    z.object({
      type: z.literal('instance'),
      ...match,
      launch: z.object({
        ...place,
        cluster: z.string(),
        id: z.string(),
        group: z.string(),
        outcome: z.enum(LAUNCH_OUTCOMES),
        launchedAt: z.iso.datetime(),
        endedAt: z.iso.datetime().optional(),
      }),
    }),
    z.object({
      type: z.literal('gap'),
      ...match,
      gap: z.object({ ...place, id: z.string(), status: z.enum(['open', 'resolved']) }),
    }),
    z.object({ type: z.literal('risk'), ...match, risk: riskRowSchema }),
    z.object({ type: z.literal('cluster'), ...match, coverage: coverageRowSchema.extend({ cluster: z.string() }) }),
    z.object({
      type: z.literal('account'),
      ...match,
      account: z.object({
        account: place.account,
        accountName: place.accountName,
        clusters: z.int(),
        unreadRegions: z.array(z.string()).describe('Where it may have more.'),
      }),
    }),
  ])
  .meta({ id: 'SearchResult' });

export const searchPageSchema = pageSchema(searchResultSchema).extend({
  text: z.string().describe('What was looked for, once the quotes and the like were taken off.'),
  omitted: z.int().describe('Further matches, for which this page had no room.'),
  notRead: z.array(z.string()).describe('What this page should have read, and did not.'),
  blindSpots: z
    .array(z.string())
    .describe('Where it could be without Rollcall knowing. Show them if nothing is found.'),
});

export type SearchResult = z.infer<typeof searchResultSchema>;
export type SearchPage = z.infer<typeof searchPageSchema>;
export type ResultOf<Type extends SearchResult['type']> = Extract<SearchResult, { type: Type }>;
export type SearchMatch = Pick<ResultOf<'finding'>, 'matched' | 'why' | 'episode' | 'formerInstance'>;
