import { entriesOf } from '../aws/pages.js';
import type { ClassSelectors, SelectorTerm } from '../model/provisioning.js';
import { excerpt, redactName } from '../text/masking/redact.js';

const MAX_TERMS = 10;
const MAX_CHARS = 256;

const SELECTOR_FIELDS = [
  'subnetSelectorTerms',
  'securityGroupSelectorTerms',
  'amiSelectorTerms',
  'capacityReservationSelectorTerms',
] as const;

const pairsOf = (raw: unknown): [string, string][] =>
  Object.entries(raw ?? {})
    .filter(([, value]) => typeof value !== 'object')
    .slice(0, MAX_TERMS)
    .map(([key, value]) => [excerpt(key, MAX_CHARS), redactName(String(value).slice(0, MAX_CHARS))]);

/** What a node class's spec asks for, by field. */
export function selectorsOf(spec: unknown): ClassSelectors {
  const fields = (spec ?? {}) as Record<string, { tags?: unknown }[] | undefined>;
  const toTerm = (term: { tags?: unknown }): SelectorTerm => ({ fields: pairsOf(term), tags: pairsOf(term.tags) });
  return Object.fromEntries(
    SELECTOR_FIELDS.map((field) => [`spec.${field}`, entriesOf(fields[field]).slice(0, MAX_TERMS).map(toTerm)]),
  );
}
