import { type ApiClient, collect } from '../../../shared/api/client.js';
import { unlessRouteMissing } from '../../../shared/api/failures.js';
import { MAX_SILENCE_DAYS } from '../../../shared/api/limits.js';
import { readCovers } from '../../../shared/api/read-covers.js';
import { InputError, messageOf } from '../../../shared/model/errors.js';
import { describeMatchers } from '../../../shared/model/matchers.js';
import type { Matchers, Silence } from '../../../shared/model/silence.js';
import { coveredNowText, DEPLOY_FOR_COVERS, type SilenceCover } from '../../../shared/model/silence-cover.js';
import { reasonAsKept, reasonNotice } from '../../../shared/model/silence-reason.js';
import { DAY_MS, iso, MINUTE_MS } from '../../../shared/model/time.js';
import { printable, printableJson } from '../../../shared/text/printable.js';
import { count } from '../../../shared/text/words.js';
import { type ApiOptions, connectApi } from '../deployment.js';
import { type FormatOptions, type PrintedList, printList } from './output.js';
import { renderCover } from './silence-cover.js';

export interface SilenceOptions extends ApiOptions, FormatOptions, Omit<Matchers, 'finding' | 'region'> {
  /** These two are in minutes. */
  for?: number;
  by?: number;
  reason?: string;
  clusterRegion?: string;
  all?: boolean;
  dryRun?: boolean;
}

type SilenceRow = Silence & { covers?: SilenceCover };

const LISTED_AFTER_SAVING = 5;

function coverCell({ covers }: SilenceRow): string | undefined {
  if (!covers) return undefined;
  const { count: clusters } = covers.clusters;
  return `${coveredNowText(covers)}${clusters > 0 ? `; ${count(clusters, 'cluster')}` : ''}`;
}

const LISTING: Omit<PrintedList<SilenceRow>, 'empty'> = {
  table: [
    { title: 'ID', text: (silence) => silence.id },
    { title: 'UNTIL', text: (silence) => silence.expiresAt },
    { title: 'COVERS', text: coverCell, isWhole: true },
    { title: 'MATCHES', text: (silence) => describeMatchers(silence.matchers) },
    // The end of an ARN is the part that names the person.
    { title: 'AUTHOR', text: (silence) => silence.author.split(/[:/]/).at(-1) },
    { title: 'REASON', text: (silence) => silence.reason },
  ],
  csv: {
    id: (silence) => silence.id,
    matchers: (silence) => describeMatchers(silence.matchers),
    author: (silence) => silence.author,
    reason: (silence) => silence.reason,
    createdAt: (silence) => silence.createdAt,
    expiresAt: (silence) => silence.expiresAt,
    endedBy: (silence) => silence.endedBy,
    extendedBy: (silence) => silence.extensions?.map(({ by }) => by).join(' '),
    findings: (silence) => silence.covers?.findings.count,
    gaps: (silence) => silence.covers?.gaps.count,
    risks: (silence) => silence.covers?.risks.count,
    clusters: (silence) => silence.covers?.clusters.count,
    notRead: (silence) => silence.covers?.notRead.join(' '),
  },
};

function printResult(silence: SilenceRow, sentence: string, options: FormatOptions): void {
  const { covers, matchers } = silence;
  if (options.format === 'json') console.log(printableJson(silence));
  else if (options.format === 'csv') printList([silence], { ...LISTING, empty: '' }, options);
  else
    console.log(
      printable(sentence) +
        (covers ? `\n${renderCover(covers, { matchers, isSaved: true }, LISTED_AFTER_SAVING)}` : ''),
    );
}

function warn(text: string | undefined): undefined {
  if (text) console.error(printable(text));
}

const readPreview = (api: ApiClient, matchers: Matchers) =>
  unlessRouteMissing(api.get<SilenceCover>('/silences/preview', matchers));

/** The silences are as they are whether or not this can be read, so a failure is told and fails nothing. */
const ifReadable = <T>(covers: Promise<T | null>): Promise<T | undefined> =>
  covers.then(
    (read) => read ?? warn(DEPLOY_FOR_COVERS),
    (error) => warn(`What is covered could not be read. ${messageOf(error)}`),
  );

async function dryRun(matchers: Matchers, options: SilenceOptions): Promise<void> {
  const { reason = '', for: minutes = 0, format } = options;
  if (format === 'csv') throw new InputError('--dry-run prints text or JSON, not CSV.');
  if (minutes * MINUTE_MS > MAX_SILENCE_DAYS * DAY_MS) {
    throw new InputError(`--for: a silence lasts at most ${MAX_SILENCE_DAYS} days`);
  }
  const covers = await readPreview(await connectApi(options), matchers);
  if (!covers) throw new InputError(`${DEPLOY_FOR_COVERS} Nothing was saved.`);
  if (format === 'json') console.log(printableJson({ matchers, covers }));
  else
    console.log(
      `${printable(`Dry run of ${describeMatchers(matchers)}: nothing is saved.`)}\n${renderCover(covers, { matchers, isSaved: false })}`,
    );
  warn(reasonNotice(reason, reasonAsKept(reason)));
}

export async function silence(finding: string | undefined, options: SilenceOptions): Promise<void> {
  const { account, clusterRegion: region, cluster, group, team, kind, severity, rule, ami, reason } = options;
  const matchers = { finding, account, region, cluster, group, team, kind, severity, rule, ami };
  if (Object.values(matchers).every((value) => value === undefined)) {
    throw new InputError('Say what to silence: a finding id, or a matcher such as --cluster.');
  }
  if (options.dryRun) return dryRun(matchers, options);
  if (!options.for) throw new InputError('Say how long the silence lasts, as in --for 4h.');
  if (!reason?.trim()) throw new InputError('Say why, as in --reason "Replacing the node role".');
  const api = await connectApi(options);
  const made = await api.post<Silence>('/silences', { matchers, reason, durationMinutes: options.for });
  const what = describeMatchers(made.matchers);
  const sentence = `Silenced ${what} until ${made.expiresAt}. To undo: rollcall silence end ${made.id}`;
  printResult({ ...made, covers: await ifReadable(readPreview(api, made.matchers)) }, sentence, options);
  warn(reasonNotice(reason, made.reason));
}

export async function listSilences(options: SilenceOptions): Promise<void> {
  const api = await connectApi(options);
  const silences = await collect(api.items<Silence>('/silences', { status: options.all ? 'all' : 'active' }));
  const covers = silences.length > 0 ? await ifReadable(readCovers(api)) : undefined;
  const rows = silences.map((silence) => ({ ...silence, covers: covers?.get(silence.id) }));
  printList(rows, { ...LISTING, empty: options.all ? 'No silences.' : 'No active silences.' }, options);
  for (const text of new Set(rows.flatMap((row) => row.covers?.notRead ?? []))) warn(`Not read: ${text}`);
}

/** `--by` is sent as a time, so that a request that is repeated extends the silence once. */
async function newEndOf(api: ApiClient, id: string, options: SilenceOptions) {
  if (!options.by) return { durationMinutes: options.for };
  const silence = (await collect(api.items<Silence>('/silences', { status: 'all' }))).find((one) => one.id === id);
  if (!silence) throw new InputError(`There is no silence ${id}.`);
  return { expiresAt: iso(Date.parse(silence.expiresAt) + options.by * MINUTE_MS) };
}

export async function extendSilence(id: string, options: SilenceOptions): Promise<void> {
  if (!options.by === !options.for) {
    throw new InputError('Give either --by 4h, to add to its end, or --for 4h, to end it that long from now.');
  }
  const api = await connectApi(options);
  const extended = await api.post<Silence>(`/silences/${id}/extend`, await newEndOf(api, id, options));
  const covers = await ifReadable(readPreview(api, extended.matchers));
  printResult({ ...extended, covers }, `Silence ${id} now lasts until ${extended.expiresAt}.`, options);
}

export async function endSilence(id: string, options: SilenceOptions): Promise<void> {
  const api = await connectApi(options);
  const ended = await api.delete<Silence>(`/silences/${id}`);
  printResult(
    ended,
    `Silence ${ended.id} ended at ${ended.expiresAt}. Its open findings now alert, unless another silence covers them.`,
    options,
  );
}
