import type { AlertSubject, RiskSubject } from '../model/alert.js';
import type { CoverageGap } from '../model/coverage.js';
import type { ListedFinding } from '../model/listed-finding.js';
import type { Matchers, Silence } from '../model/silence.js';
import { isActive, matchersSchema } from '../model/silence.js';
import { iso } from '../model/time.js';
import { idsAndNames } from '../text/ami.js';
import { SubstringIndex } from '../text/substring-index.js';
import { fitsWildcard } from '../text/wildcard.js';
import { subjectOf } from './subject.js';

export type Silenceable = ListedFinding | CoverageGap | AlertSubject | RiskSubject;

type Subject = AlertSubject | RiskSubject;
type Field = keyof Matchers;

/** A matcher for something that the target lacks, such as a coverage gap's group, does not match. */
function valuesOf(subject: Subject, field: Field): string[] {
  if (field === 'ami') return idsAndNames(subject);
  const value = field === 'finding' ? subject.id : field === 'rule' ? subject.cause?.rule : subject[field];
  return value === undefined ? [] : [value];
}

const FIELDS = Object.keys(matchersSchema.shape) as Field[];

const asSubject = (target: Silenceable): Subject => ('since' in target ? target : subjectOf(target));

const fits = (pattern: string | undefined, values: readonly string[]) =>
  pattern === undefined || values.some((value) => fitsWildcard(pattern, value));

export function matches(matchers: Matchers, target: Silenceable): boolean {
  const subject = asSubject(target);
  return FIELDS.every((field) => matchers[field] === undefined || fits(matchers[field], valuesOf(subject, field)));
}

const PLACE_FIELDS = ['account', 'region', 'cluster', 'team'] as const;

/** Whether they could match something that happens in this place. */
export const mayMatch = (matchers: Matchers, place: Pick<Matchers, (typeof PLACE_FIELDS)[number]>): boolean =>
  PLACE_FIELDS.every((field) => fits(matchers[field], place[field] === undefined ? [] : [place[field]]));

/** The plain parts of its patterns. Whatever the silence matches contains every one of them. */
const cluesOf = ({ matchers }: Silence) =>
  FIELDS.flatMap(
    (field) => matchers[field]?.split('*').map((text) => ({ field, text, key: `${field} ${text}` })) ?? [],
  );

/** Each silence is filed under the clue that the fewest others share, so a target is compared with only a few. */
class SilenceIndex {
  readonly byId: ReadonlyMap<string, Silence>;
  readonly #byField = new Map<Field, SubstringIndex<{ silence: Silence; position: number }>>();

  constructor(silences: readonly Silence[]) {
    this.byId = new Map(silences.map((silence) => [silence.id, silence]));
    const shared = new Map<string, number>();
    for (const { key } of silences.flatMap(cluesOf)) shared.set(key, (shared.get(key) ?? 0) + 1);
    // Every value contains the empty text beside a star.
    const costOf = ({ key, text }: { key: string; text: string }) => (text && shared.get(key)) || Number.MAX_VALUE;
    for (const [position, silence] of silences.entries()) {
      const [best] = cluesOf(silence).sort((a, b) => costOf(a) - costOf(b) || b.text.length - a.text.length);
      const { field, text } = best ?? { field: 'finding', text: '' };
      const index = this.#byField.get(field) ?? new SubstringIndex();
      this.#byField.set(field, index);
      index.add(text, { silence, position });
    }
  }

  first(subject: Subject, now: number): Silence | undefined {
    let first: { silence: Silence; position: number } | undefined;
    for (const [field, index] of this.#byField) {
      for (const candidates of valuesOf(subject, field).flatMap((value) => [...index.within(value)])) {
        for (const candidate of candidates) {
          if (first && first.position <= candidate.position) break;
          if (matches(candidate.silence.matchers, subject) && isActive(candidate.silence, now)) first = candidate;
        }
      }
    }
    return first?.silence;
  }
}

/** A list is indexed when it is first asked, and must not change after that. */
const indexes = new WeakMap<readonly Silence[], SilenceIndex>();

function indexOf(silences: readonly Silence[]): SilenceIndex {
  const index = indexes.get(silences) ?? new SilenceIndex(silences);
  indexes.set(silences, index);
  return index;
}

/** The first of the silences that is active and covers a finding, a coverage gap or a risk. */
export const silenceFor = (target: Silenceable, silences: readonly Silence[], now: number): Silence | undefined =>
  silences.length ? indexOf(silences).first(asSubject(target), now) : undefined;

export const isSilenced = (target: Silenceable, silences: readonly Silence[], now: number): boolean =>
  silenceFor(target, silences, now) !== undefined;

/**
 * The silences that were active when a run of notify read them, for use until `until`. One may be extended while the
 * run works, so only the next run can tell that it has run out.
 */
export const heldUntil = (silences: readonly Silence[], until: number): Silence[] =>
  silences.map((silence) => (isActive(silence, until) ? silence : { ...silence, expiresAt: iso(until) }));

export function hasEnded(id: string, silences: readonly Silence[], now: number): boolean {
  const silence = indexOf(silences).byId.get(id);
  return !silence || !isActive(silence, now);
}
