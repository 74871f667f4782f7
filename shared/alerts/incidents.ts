import { type AlertSubject, isAboutGap } from '../model/alert.js';
import { clusterKey } from '../model/fleet.js';
import type { Incident, IncidentMember } from '../model/incident.js';
import { isPatternCause } from '../model/pattern.js';
import { HOUR_MS, MINUTE_MS } from '../model/time.js';
import { releaseNameOf } from '../text/ami.js';
import { jsonBytes } from '../text/json-bytes.js';
import { firmRuleOf } from './subject.js';

/** Failures began together if they began within this long of the incident's first. */
const TOGETHER_MS = 30 * MINUTE_MS;
/** A failure may be seen, or explained, well after it began. Nothing joins an incident that is older than this. */
const JOIN_WINDOW_MS = HOUR_MS;
/** Under DynamoDB's 400 KB, for about 500 findings. More open a second incident. */
const MAX_INCIDENT_BYTES = 375_000;
/** What a member may yet gain: a cause, a page, a resolution. The store compresses an incident that gains more. */
const GROWTH_BYTES = 350;

export const isOpen = ({ subject }: Pick<IncidentMember, 'subject'>): boolean => subject.resolvedAt === undefined;

/** What shows that two findings are one event. A finding with no firm cause and nothing to set it apart has none. */
export function groupKeysOf(subject: AlertSubject): string[] {
  if (isAboutGap(subject)) return [`gap:${subject.summary}`];
  const { amiName, zoneId, instanceFamily, kernel, cluster } = subject.setApartBy ?? {};
  const rule = firmRuleOf(subject);
  return Object.entries({
    // A pattern's rule names only the sort of trait. Two zones that fail are two events.
    cause: rule && !isPatternCause({ rule }) && [rule, subject.cause?.signature].filter(Boolean).join('#'),
    'ami-name': amiName && releaseNameOf(amiName),
    zone: zoneId,
    family: instanceFamily,
    kernel,
    // Two causes in one cluster are two things to fix.
    cluster: cluster && !rule && clusterKey(subject),
  }).flatMap(([name, value]) => (value ? `${name}:${value}` : []));
}

const beganAtOf = ({ subject }: IncidentMember): number => Date.parse(subject.since);

const bytesOf = (member: IncidentMember): number => jsonBytes(member) + 1 + GROWTH_BYTES;

/** Findings that ask to join an incident together, and when the first and the last of them began. */
interface Applicants {
  sized: { member: IncidentMember; bytes: number }[];
  firstAt: number;
  lastAt: number;
}

export const isJoinable = ({ closing, mergedInto, openedAt }: Incident, now: number): boolean =>
  !closing && !mergedInto && now - openedAt <= JOIN_WINDOW_MS;

/** An incident while its findings change. A change costs the same however many it has. */
export class IncidentDraft {
  readonly beganAt: number;
  readonly #members: Map<string, IncidentMember>;
  readonly #keys: Set<string>;
  #joinedAt: number;
  #bytes: number | undefined;
  #changed = false;

  constructor(readonly base: Incident) {
    this.beganAt = base.beganAt ?? Math.min(...base.members.map(beganAtOf));
    this.#members = new Map(base.members.map((member) => [member.subject.id, member]));
    this.#keys = new Set(base.keys);
    this.#joinedAt = base.joinedAt;
  }

  get size(): number {
    return this.#members.size;
  }

  get keys(): string[] {
    return [...this.#keys];
  }

  /** The same object as `base` if nothing has changed. */
  get incident(): Incident {
    if (!this.#changed) return this.base;
    const members = [...this.#members.values()];
    return { ...this.base, keys: this.keys, members, beganAt: this.beganAt, joinedAt: this.#joinedAt };
  }

  get(id: string): IncidentMember | undefined {
    return this.#members.get(id);
  }

  put(member: IncidentMember): void {
    this.#members.set(member.subject.id, member);
    for (const key of groupKeysOf(member.subject)) this.#keys.add(key);
    this.#changed = true;
  }

  remove(id: string): void {
    this.#members.delete(id);
    this.#changed = true;
  }

  #bytesWith({ sized }: Applicants): number {
    this.#bytes ??= [...this.#members.values()].reduce((sum, member) => sum + bytesOf(member), 0);
    return sized.reduce((sum, { member, bytes }) => sum + (this.get(member.subject.id) ? 0 : bytes), this.#bytes);
  }

  /** Whether they all began with it, and it has room. */
  admits(applicants: Applicants): boolean {
    const apartMs = Math.max(this.beganAt - applicants.firstAt, applicants.lastAt - this.beganAt);
    return apartMs <= TOGETHER_MS && this.#bytesWith(applicants) <= MAX_INCIDENT_BYTES;
  }

  admit(applicants: Applicants, now: number): void {
    this.#bytes = this.#bytesWith(applicants);
    for (const { member } of applicants.sized) if (!this.get(member.subject.id)) this.put(member);
    this.#joinedAt = now;
  }
}

/** Sorts the best incident to join first: the one with the newest page, which can be shared, or else the oldest. */
export const byBestHost = (a: IncidentDraft, b: IncidentDraft): number =>
  (b.base.pages?.at(-1)?.at ?? 0) - (a.base.pages?.at(-1)?.at ?? 0) ||
  a.base.openedAt - b.base.openedAt ||
  b.size - a.size ||
  a.beganAt - b.beganAt ||
  a.base.id.localeCompare(b.base.id);

/** A binary search: thousands of incidents that have each paged can turn out to share one cause. */
function rankAmong(bestFirst: readonly IncidentDraft[], draft: IncidentDraft): number {
  let [low, high] = [0, bestFirst.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (byBestHost(bestFirst[middle] ?? draft, draft) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The incidents that findings can join, by route, group key and when they began. */
export class Hosts {
  readonly #slots = new Map<string, { drafts: Set<IncidentDraft>; bestFirst: IncidentDraft[] }>();

  #slotOf(route: string, key: string, beganAt: number): string {
    return `${route} ${Math.floor(beganAt / TOGETHER_MS)} ${key}`;
  }

  offer(draft: IncidentDraft, keys: readonly string[]): void {
    for (const key of keys) {
      const name = this.#slotOf(draft.base.route, key, draft.beganAt);
      const slot = this.#slots.get(name) ?? { drafts: new Set(), bestFirst: [] };
      if (slot.drafts.has(draft)) continue;
      this.#slots.set(name, slot);
      slot.drafts.add(draft);
      slot.bestFirst.splice(rankAmong(slot.bestFirst, draft), 0, draft);
    }
  }

  /** Puts the members in the best incident that has one of the keys and admits them, and returns it. */
  place(members: readonly IncidentMember[], route: string, keys: readonly string[], now: number) {
    const [first] = members;
    if (!first) return undefined;
    const times = [-TOGETHER_MS, 0, TOGETHER_MS].map((offset) => beganAtOf(first) + offset);
    const slots = keys.flatMap((key) => times.flatMap((at) => this.#slots.get(this.#slotOf(route, key, at)) ?? []));
    if (!slots.length) return undefined;
    const began = members.map(beganAtOf);
    const sized = members.map((member) => ({ member, bytes: bytesOf(member) }));
    const applicants = { sized, firstAt: Math.min(...began), lastAt: Math.max(...began) };
    const [host] = slots
      .flatMap(({ bestFirst }) => bestFirst.find((draft) => draft.admits(applicants)) ?? [])
      .sort(byBestHost);
    host?.admit(applicants, now);
    if (host) this.offer(host, keys);
    return host;
  }
}
