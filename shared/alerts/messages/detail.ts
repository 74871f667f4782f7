import type { AlertDetail } from '../../model/alert.js';
import type { CoverageGap } from '../../model/coverage.js';
import type { Cause, Changes, Finding } from '../../model/finding.js';
import { unusualGraceText } from '../../model/grace.js';
import { nextStepOf } from '../../model/next-step.js';
import { noCauseText, unreadChangesText } from '../../model/unknowns.js';
import { withAmiNames } from '../../text/ami.js';
import { stepsOf } from '../../text/fix.js';
import { notCheckedTexts } from '../../text/not-checked.js';
import { truncate } from '../../text/truncate.js';
import { listOf } from '../../text/words.js';
import { utc } from './words.js';

const MAX_EVIDENCE_LINES = 3;
const MAX_LINE_CHARS = 600;
const MAX_FIX_CHARS = 2500;
const MAX_FIX_STEPS = 12;

const short = (text: string) => truncate(text, MAX_LINE_CHARS);

/** Half a command is worse than none, so a long fix is cut between steps. */
function shortFix(fix: string): string {
  const lines = fix.split('\n');
  let keptLines = 0;
  for (const [i, step] of stepsOf(fix).entries()) {
    const end = keptLines + (typeof step === 'string' ? 1 : step.run.split('\n').length);
    if (i >= MAX_FIX_STEPS || lines.slice(0, end).join('\n').length > MAX_FIX_CHARS) {
      return [...lines.slice(0, keptLines), '… Run rollcall show to see the rest of the fix.'].join('\n');
    }
    keptLines = end;
  }
  return fix;
}

/** A profile's name, or a role's and its session's: the rest of an ARN fills a phone's screen and says nothing new. */
const withoutArns = (text: string) => text.replace(/arn:[\w-]+:(iam|sts)::\d{12}:[\w-]+\//g, '');

/** "lt-01 version 1 → 2". */
function differenceOf({ setting, before, after }: Changes['differences'][number]): string {
  const common = before.slice(0, before.lastIndexOf(' ') + 1);
  return `${setting} ${before} → ${after.startsWith(common) && !common.includes(',') ? after.slice(common.length) : after}`;
}

function lastChangeOf(finding: Finding): string | undefined {
  const { changes, amiNames } = finding;
  const {
    differences,
    events: [event],
    updates: [update],
  } = changes;
  const changed = differences.map(differenceOf);
  const parts = [
    changed.length > 0 && `Since the last good node, ${listOf(changed, 2)}`,
    event && `${event.action} on ${event.resource} by ${event.by}, ${utc(event.at)}`,
    update,
  ].filter(Boolean);
  const known = parts.length > 0 && short(withAmiNames(withoutArns(parts.join('. ')), amiNames));
  const unread = unreadChangesText(finding);
  return known && unread ? `${known.replace(/\.$/, '')}. ${unread}` : known || unread;
}

function whatWasChecked(finding: Finding): string {
  const { unchecked } = finding;
  const missing = unchecked.length ? ` Not checked: ${listOf(notCheckedTexts(unchecked))}.` : '';
  return short(`Not known. ${noCauseText(finding)}${missing}`);
}

export const causeDetailOf = (cause: Cause): AlertDetail => ({
  cause: { rule: cause.rule, confidence: cause.confidence, summary: short(cause.summary) },
  evidence: cause.evidence.slice(0, MAX_EVIDENCE_LINES).map(short),
  fix: shortFix(cause.fix),
});

/** The cause, evidence and fix of one finding or gap, cut to fit a message. */
export function detailOf(source: Finding | CoverageGap): AlertDetail {
  if ('coverage' in source) {
    const { detail, undetectable, fix } = source.coverage;
    const evidence = undetectable ? [short(`Not detected until this is fixed: ${undetectable}`)] : [];
    return { explanation: detail && short(detail), evidence, fix: fix && shortFix(fix) };
  }
  const { criticalBecause } = source;
  const grace = unusualGraceText(source.grace);
  const [cause] = source.causes;
  const lastChange = lastChangeOf(source);
  const next = nextStepOf(source);
  const nextStep: AlertDetail['nextStep'] = next && {
    facts: next.facts.map(([label, text]) => [label, short(text)]),
    fix: shortFix(next.fix),
  };
  if (!cause)
    return { criticalBecause, grace, explanation: whatWasChecked(source), evidence: [], lastChange, nextStep };
  return { criticalBecause, grace, ...causeDetailOf(cause), lastChange, nextStep };
}
