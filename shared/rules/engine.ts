import { messageOf } from '../model/errors.js';
import type { Evidence, EvidenceKey, Readings } from '../model/evidence/index.js';
import { type Cause, CONFIDENCES, isFirm, STAGES, type Unchecked } from '../model/finding.js';
import type { Instance } from '../model/fleet.js';
import { type Missing, valueOr } from '../model/reading.js';
import type { Suspect } from '../model/suspect.js';
import { excerpt } from '../text/redact.js';
import type { AnyRule, Setting, Verdict } from './rule.js';

export interface Judgement {
  causes: Cause[];
  checked: string[];
  unchecked: Unchecked[];
}

/** User data digests by instance id, for the siblings whose user data was read. */
export type Digests = ReadonlyMap<string, string>;

const WITHOUT_INSTANCE: readonly string[] = ['cannot-launch', 'stale-node'];

export const rulesFor = (rules: readonly AnyRule[], suspect: Suspect): AnyRule[] =>
  rules.filter(
    (rule) =>
      rule.kinds.includes(suspect.kind) &&
      (suspect.instance !== undefined || WITHOUT_INSTANCE.includes(suspect.kind)) &&
      (rule.appliesTo?.(suspect) ?? true),
  );

export const evidenceFor = (rules: readonly AnyRule[]): EvidenceKey[] => [
  ...new Set(rules.flatMap((rule) => [...rule.needs, ...(rule.uses ?? [])])),
];

/** Runs the rules that apply to one suspect. */
export function judge(
  rules: readonly AnyRule[],
  suspect: Suspect,
  readings: Readings,
  digests: Digests = new Map(),
): Judgement {
  const fired: { rule: AnyRule; verdict: Verdict }[] = [];
  const checked: string[] = [];
  const unchecked: Unchecked[] = [];

  for (const rule of rulesFor(rules, suspect)) {
    const lacking = rule.needs.flatMap((key) => missing(readings, key));
    for (const { call, reason } of lacking) unchecked.push({ call, reason, rules: [rule.id] });
    if (lacking.length > 0) continue;

    const verdict = check(rule, suspect, readings);
    if (verdict && 'undecided' in verdict)
      unchecked.push({ call: rule.id, reason: verdict.undecided, rules: [rule.id] });
    else if (verdict && !worksOnSibling(verdict, suspect, digests))
      fired.push({ rule, verdict: temper(verdict, suspect) });
    else {
      checked.push(rule.id);
      // It found nothing, but saw less than it could have.
      for (const { call, reason } of (rule.uses ?? []).flatMap((key) => missing(readings, key, true))) {
        unchecked.push({ call, reason, rules: [] });
      }
    }
  }

  const firm = fired.filter(({ verdict }) => isFirm(verdict)).map(({ rule }) => rule.id);
  const causes = fired
    .filter(({ rule }) => !firm.some((id) => id !== rule.id && rule.yieldsTo?.some((pattern) => covers(pattern, id))))
    .map(({ rule, verdict }) => ({
      rule: rule.id,
      confidence: verdict.confidence,
      stage: verdict.stage ?? rule.stage,
      summary: verdict.summary,
      evidence: verdict.evidence,
      fix: verdict.fix,
      instances: suspect.instance ? [suspect.instance.id] : [],
    }));
  return { causes: rank(causes, rules), checked, unchecked: mergeUnchecked(unchecked) };
}

/** Joins the judgements of a finding's diagnosed instances. */
export function combine(judgements: readonly Judgement[], rules: readonly AnyRule[]): Judgement {
  const causes = new Map<string, Cause>();
  for (const cause of rank(
    judgements.flatMap((j) => j.causes),
    rules,
  )) {
    const best = causes.get(cause.rule);
    if (!best) causes.set(cause.rule, cause);
    else if (isFirm(best) === isFirm(cause))
      causes.set(cause.rule, { ...best, instances: [...new Set([...best.instances, ...cause.instances])] });
  }
  const checked = new Set(judgements.flatMap((j) => j.checked).filter((id) => !causes.has(id)));
  return {
    causes: [...causes.values()],
    checked: [...checked],
    unchecked: mergeUnchecked(judgements.flatMap((j) => j.unchecked)),
  };
}

export function mergeUnchecked(entries: readonly Unchecked[]): Unchecked[] {
  const merged = new Map<string, Unchecked>();
  for (const entry of entries) {
    const first = merged.get(entry.call) ?? entry;
    merged.set(entry.call, { ...first, rules: [...new Set([...first.rules, ...entry.rules])] });
  }
  return [...merged.values()];
}

function rank(causes: Cause[], rules: readonly AnyRule[]): Cause[] {
  const place = (cause: Cause) => rules.findIndex((rule) => rule.id === cause.rule);
  return causes.toSorted(
    (a, b) =>
      CONFIDENCES.indexOf(a.confidence) - CONFIDENCES.indexOf(b.confidence) ||
      STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage) ||
      place(a) - place(b),
  );
}

function missing(readings: Readings, key: EvidenceKey, optional = false): Missing[] {
  const reading = readings[key];
  if (reading) return reading.ok ? [] : [reading];
  return optional ? [] : [{ ok: false, call: key, kind: 'skipped', reason: 'It was not collected.' }];
}

function check(rule: AnyRule, suspect: Suspect, readings: Readings): ReturnType<AnyRule['check']> {
  const evidence = Object.fromEntries(evidenceFor([rule]).map((key) => [key, valueOr<unknown>(readings[key])]));
  try {
    return rule.check(evidence as unknown as Evidence, suspect);
  } catch (error) {
    return { undecided: `The rule failed: ${excerpt(messageOf(error))}` };
  }
}

const covers = (pattern: string, id: string): boolean =>
  pattern.endsWith('*') ? id.startsWith(pattern.slice(0, -1)) : pattern === id;

function worksOnSibling({ blames }: Verdict, { instance, siblings }: Suspect, digests: Digests): boolean {
  if (!blames || !instance) return false;
  const shares = (sibling: Instance, setting: Setting) => {
    const own = settingOf(instance, setting, digests);
    return own !== undefined && own === settingOf(sibling, setting, digests);
  };
  return siblings.some((sibling) => blames.every((setting) => shares(sibling, setting)));
}

function settingOf(instance: Instance, setting: Setting, digests: Digests): string | undefined {
  switch (setting) {
    case 'role':
      return instance.profileArn;
    case 'subnet':
      // A public address changes the path that the subnet's routes give.
      return instance.subnetId && `${instance.subnetId} ${instance.publicIp ? 'public' : 'private'}`;
    case 'securityGroups':
      return instance.securityGroupIds.toSorted().join() || undefined;
    case 'image':
      return instance.imageId;
    case 'instanceType':
      return instance.type;
    case 'userData':
      return digests.get(instance.id);
  }
}

/** A network borrowed from a sibling is a guess, and a guess confirms nothing. */
function temper(verdict: Verdict, { instance }: Suspect): Verdict {
  const guessed =
    instance?.restoredFrom === 'sibling' && verdict.blames?.some((s) => s === 'subnet' || s === 'securityGroups');
  return guessed && verdict.confidence === 'confirmed' ? { ...verdict, confidence: 'likely' } : verdict;
}
