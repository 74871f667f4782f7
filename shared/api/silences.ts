import { type Silenceable, silenceFor } from '../alerts/silences.js';
import { InputError } from '../model/errors.js';
import type { Finding } from '../model/finding.js';
import { type ListedFinding, listedOf } from '../model/listed-finding.js';
import { describeMatchers } from '../model/matchers.js';
import { isActive, MAX_KEPT_EXTENSIONS, type Matchers, type Silence } from '../model/silence.js';
import { onlyIdOf } from '../model/silence-cover.js';
import { reasonAsKept, reasonNotice } from '../model/silence-reason.js';
import { DAY_MS, iso, MINUTE_MS, SECOND_MS } from '../model/time.js';
import { getFinding } from '../store/finding-queries.js';
import { getGapItem } from '../store/findings.js';
import { findRisk } from '../store/risks.js';
import { addSilence, changeSilence, getSilence, listSilences } from '../store/silences.js';
import type { Table } from '../store/table.js';
import { digestOf } from '../text/digest.js';
import { excerpt } from '../text/masking/redact.js';
import type { MadeSilence } from './answers.js';
import { MAX_ACTIVE_SILENCES, MAX_SILENCE_DAYS } from './limits.js';
import { type ListPage, pageOf } from './paging.js';
import { ApiError } from './problem.js';
import type { SilenceEnd, SilenceRequest, SilencesQuery } from './requests.js';

const REPEAT_MS = MINUTE_MS;

/** Times are stored to the second. */
const wholeSecond = (ms: number) => ms - (ms % SECOND_MS);

/** Gives a function that finds the active silence that covers something longest. */
export async function readSilenceFinder(table: Table) {
  const longestFirst = (await listSilences(table)).sort((a, b) => b.expiresAt.localeCompare(a.expiresAt));
  const now = table.clock.now();
  return (target: Silenceable): Silence | undefined => silenceFor(target, longestFirst, now);
}

/** Gives a function that marks an open finding with that silence. */
export async function readSilencer(table: Table) {
  const silenceOf = await readSilenceFinder(table);
  return <F extends Finding | ListedFinding>(finding: F): F & { silencedBy?: Silence } => {
    if (finding.status !== 'open') return finding;
    const either: Finding | ListedFinding = finding;
    return { ...finding, silencedBy: silenceOf('amis' in either ? either : listedOf(either)) };
  };
}

export async function pageSilences(table: Table, { status, ...paging }: SilencesQuery): Promise<ListPage<Silence>> {
  const silences = await listSilences(table, { includeEnded: status === 'all' });
  const keyOf = ({ createdAt, id }: Silence) => `${createdAt}#${id}`;
  return pageOf(silences, { keyOf, rowOf: (silence) => silence }, paging, { list: 'silences', status });
}

/** `createdAt` is given for an extension: the limit runs from then, however often the silence is extended. */
function endOf({ durationMinutes = 0, expiresAt }: SilenceEnd, now: number, createdAt?: number): number {
  const field = expiresAt ? 'expiresAt' : 'durationMinutes';
  const end = wholeSecond(expiresAt ? Date.parse(expiresAt) : now + durationMinutes * MINUTE_MS);
  if (end < wholeSecond(now) + SECOND_MS) throw new InputError(`${field}: must be in the future`);
  const latest = (createdAt ?? now) + MAX_SILENCE_DAYS * DAY_MS;
  if (end > latest) {
    const rest = createdAt === undefined ? '' : `, so this one must end by ${iso(latest)}`;
    throw new InputError(`${field}: a silence lasts at most ${MAX_SILENCE_DAYS} days${rest}`);
  }
  return end;
}

/** A mistyped id would silence nothing while its author believes otherwise. */
export async function checkNamedId(table: Table, matchers: Matchers): Promise<void> {
  const id = onlyIdOf(matchers);
  if (!id) return;
  const isRisk = id.startsWith('r-');
  const found = isRisk ? await findRisk(table, id) : ((await getFinding(table, id)) ?? (await getGapItem(table, id)));
  if (!found) throw new InputError(`matchers.finding: there is no ${isRisk ? 'risk' : 'finding'} ${excerpt(id, 64)}`);
}

/** The same request again within a minute, as from a second click or a retry, gets the silence that the first made. */
export async function createSilence(table: Table, request: SilenceRequest, author: string): Promise<MadeSilence> {
  const now = table.clock.now();
  const { matchers, durationMinutes } = request;
  const expiresAt = iso(endOf(request, now));
  const reason = reasonAsKept(request.reason);
  if (!reason) throw new InputError('reason: must not be blank');
  await checkNamedId(table, matchers);
  const notice = reasonNotice(request.reason, reason);
  const asked = [author, describeMatchers(matchers), reason, durationMinutes ?? expiresAt, Math.floor(now / DAY_MS)];

  const known = new Map((await listSilences(table, { includeEnded: true })).map((each) => [each.id, each]));
  const isFull = [...known.values()].filter((each) => isActive(each, now)).length >= MAX_ACTIVE_SILENCES;
  // Equal requests try the same ids in the same order, so of two at once only one can write.
  for (let attempt = 0; ; attempt++) {
    const id = `s-${digestOf([...asked, attempt]).slice(0, 12)}`;
    if (isFull && !known.has(id)) {
      throw new ApiError(409, `${MAX_ACTIVE_SILENCES} silences are active, which is the limit. End some first.`);
    }
    const silence = { id, matchers, author, reason, createdAt: iso(now), expiresAt };
    if (!known.has(id) && (await addSilence(table, silence))) return { ...silence, notice };
    const twin = known.get(id) ?? (await getSilence(table, id));
    if (twin && isActive(twin, now) && now - Date.parse(twin.createdAt) < REPEAT_MS) return { ...twin, notice };
  }
}

/** Moves an active silence's end later. Asking for the end that it has changes nothing, so a repeat is harmless. */
export const extendSilence = (table: Table, id: string, request: SilenceEnd, by: string) =>
  changeSilence(table, id, (silence, now) => {
    const { expiresAt: from, createdAt, endedBy, extensions = [] } = silence;
    if (endedBy || !isActive(silence, now)) {
      throw new ApiError(409, `Silence ${id} ${endedBy ? 'was ended' : 'ran out'} at ${from}. Make a new one.`);
    }
    const to = iso(endOf(request, now, Date.parse(createdAt)));
    if (to === from) return silence;
    if (to < from) throw new ApiError(409, `Silence ${id} already lasts until ${from}, which is after ${to}.`);
    const extension = { by, at: iso(now), from, to };
    return { ...silence, expiresAt: to, extensions: [...extensions, extension].slice(-MAX_KEPT_EXTENSIONS) };
  });
