import { type Cause, isFirm } from '../model/finding.js';
import { isPatternCause } from '../model/pattern.js';

const LEAD = 'A lead to why. ';
const SYMPTOM = 'How they fail: ';
const MAX_HINTS = 2;

/** A cause that stands from an earlier sweep has that sweep's lines. */
const withLines = (cause: Cause, start: string, lines: readonly string[]): Cause => ({
  ...cause,
  evidence: [...cause.evidence.filter((line) => !line.startsWith(start)), ...lines.map((line) => start + line)],
});

/**
 * A pod that crashes or a runtime that hangs is not yet a reason. When only such causes are firm, a pattern among the
 * machines goes first and tells the symptom. Without one, the symptom carries the leads and what else the rules found.
 * A cause that passes on a program's own words carries the Nodes' `software` that differs. `causes` are ranked.
 */
export function behindSymptom(
  causes: readonly Cause[],
  leads: readonly string[],
  software: readonly string[] = [],
): Cause[] {
  const [first, ...others] = causes;
  if (!first || !isFirm(first)) return [...causes];
  if (!first.symptom)
    return first.confidence === 'likely' && first.signature
      ? [withLines(first, LEAD, software), ...others]
      : [...causes];
  const reasons = others.filter(({ symptom }) => !symptom);
  const deeper = reasons.find(isFirm);
  if (deeper && isPatternCause(deeper))
    return [withLines(deeper, SYMPTOM, [first.summary]), ...causes.filter((cause) => cause !== deeper)];
  const hints = reasons.slice(0, MAX_HINTS).map(({ summary }) => summary);
  return [withLines(first, LEAD, [...hints, ...software, ...leads]), ...others];
}
