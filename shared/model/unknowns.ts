// What a finding does not know, in the words that alerts, the CLI and the dashboard share. All of it follows from
// fields that every version has stored.
import { inShort, whatIsRead } from '../text/not-checked.js';
import { count } from '../text/words.js';
import { firstSeenOf } from './failure-start.js';
import { type Finding, MAX_TIMELINE_ENTRIES, type Unchecked } from './finding.js';
import { traitsOf } from './kinds.js';
import { DAY_MS, MINUTE_MS } from './time.js';

const TRAIL_CALL = 'cloudtrail:LookupEvents';
const TRAIL_KEPT_DAYS = 90;
/** Changes are looked for until so long after `failingSince`: one that lands during the first boot can be its cause too. */
export const AFTERMATH_MS = MINUTE_MS;
const LOG_CALL = 'logs:FilterLogEvents';
/** The `call` of an unchecked entry, for each way in which a finding can lack CloudTrail's events. */
export const UNREAD = {
  someCalls: `${TRAIL_CALL} (all calls)`,
  changes: `${TRAIL_CALL} (what changed)`,
  someChanges: `${TRAIL_CALL} (all changes)`,
  changeStep: 'what changed',
} as const;

type Judged = Pick<Finding, 'kind' | 'causes' | 'checked' | 'unchecked' | 'boots' | 'timeline' | 'nextStep'>;

const entryFor = ({ unchecked }: Pick<Finding, 'unchecked'>, ...calls: string[]): Unchecked | undefined =>
  unchecked.find(({ call }) => calls.includes(call));

const hasSkippedRules = ({ unchecked }: Judged) => unchecked.some(({ rules }) => rules.length > 0);

/** False when its diagnosis has not run, or failed as a whole. Its empty lists then say nothing. */
export const isDiagnosed = (finding: Judged): boolean =>
  [finding.causes, finding.checked, finding.boots, finding.timeline].some(({ length }) => length > 0) ||
  finding.nextStep !== undefined ||
  hasSkippedRules(finding) ||
  // The first release had nothing to find out about a stale Node.
  (traitsOf(finding).subject === 'node' && finding.unchecked.length === 0);

const NOT_DIAGNOSED = 'the finding has not been diagnosed';

/** Why there is no firm cause. */
export function noCauseText(finding: Judged): string {
  const { causes, checked } = finding;
  if (!isDiagnosed(finding)) return 'The finding has not been diagnosed.';
  const ran = checked.length + causes.length;
  if (ran > 0) return `${count(ran, 'rule')} ran and found ${causes.length > 0 ? 'no firm cause' : 'nothing'}.`;
  return `No rule found a cause: none ${hasSkippedRules(finding) ? 'could run' : 'applies to it'}.`;
}

/** For a finding that lists nothing as not checked. */
export function nothingUncheckedText(finding: Judged): string {
  if (!isDiagnosed(finding)) return `Nothing was checked: ${NOT_DIAGNOSED}.`;
  return finding.causes.length + finding.checked.length > 0
    ? 'Every rule that applies had the evidence that it needs.'
    : 'No rule applies to it.';
}

/** Set when the evidence is from only some of its instances. */
export const sampleText = ({ boots, instanceCount }: Pick<Finding, 'boots' | 'instanceCount'>): string | undefined =>
  boots.length > 0 && boots.length < instanceCount
    ? `${boots.length} of ${instanceCount} instances ${boots.length === 1 ? 'was' : 'were'} diagnosed`
    : undefined;

/** Set when CloudTrail should have been read for changes, and was not, or not all of it. */
export function unreadChangesText(finding: Judged & Pick<Finding, 'changes'>): string | undefined {
  const failed = entryFor(finding, UNREAD.changes, UNREAD.changeStep);
  const entry = failed ?? entryFor(finding, UNREAD.someChanges);
  if (!entry) return undefined;
  return failed && finding.changes.events.length === 0
    ? `CloudTrail was not read (${inShort(entry.reason)}), so changes to resources are not known.`
    : `CloudTrail was not read in full (${inShort(entry.reason)}), so changes may be missing.`;
}

/** A sentence to go beside what was found. */
export interface Note {
  text: string;
  /** It says that something was not looked at. Otherwise it says that a look showed nothing. */
  isGap: boolean;
}

const gap = (text: string): Note => ({ text, isGap: true });
const nothingFound = (text: string): Note => ({ text, isGap: false });

export function changeNotes(finding: Finding): Note[] {
  if (!isDiagnosed(finding)) return [gap(`Changes were not read: ${NOT_DIAGNOSED}.`)];
  return [comparisonNote(finding), eventsNote(finding)].flatMap((note) => note ?? []);
}

function comparisonNote(finding: Finding): Note | undefined {
  const { baseline, differences } = finding.changes;
  const { subject, duringBoot } = traitsOf(finding);
  if (subject !== 'instance' || differences.length > 0) return undefined;
  if (baseline)
    return nothingFound(
      `No launch setting sets the failing instances apart from ${baseline.instance}, the last instance that joined.`,
    );
  return gap(
    duringBoot && !entryFor(finding, UNREAD.changeStep)
      ? 'Launch settings were not compared: Rollcall has seen no working instance of the group.'
      : 'Launch settings were not compared with those of a working instance.',
  );
}

function eventsNote(finding: Finding): Note | undefined {
  const unread = unreadChangesText(finding);
  if (unread) return gap(unread);
  if (finding.changes.events.length > 0) return undefined;
  if (!traitsOf(finding).costsCapacity)
    return gap(`CloudTrail was not read: Rollcall does not look for changes behind a ${finding.kind} finding.`);

  const since = Date.parse(finding.failingSince);
  if (Date.parse(finding.openedAt) - (since - DAY_MS) > TRAIL_KEPT_DAYS * DAY_MS)
    return gap(`CloudTrail keeps events for ${TRAIL_KEPT_DAYS} days, so changes before this failure are not known.`);
  const firstSeen = firstSeenOf(finding);
  const noChange = 'CloudTrail showed no change to the resources involved in the day before';
  return firstSeen && Date.parse(firstSeen) - since > AFTERMATH_MS
    ? gap(`${noChange} the earliest that it can have begun. Later changes were not read.`)
    : nothingFound(`${noChange} it ${firstSeen ? 'was first seen' : 'began'}.`);
}

/** Why an event that is not in the timeline may still have happened. */
export function timelineNotes(finding: Finding): Note[] {
  const { timeline } = finding;
  if (!isDiagnosed(finding)) return [gap(`Events were not read: ${NOT_DIAGNOSED}.`)];
  const unread = entryFor(finding, TRAIL_CALL);
  const trail = unread ?? entryFor(finding, UNREAD.someCalls);
  const inPart = !unread || timeline.some(({ source }) => source === 'cloudtrail');
  const log = entryFor(finding, LOG_CALL);
  const gaps = [
    trail &&
      `CloudTrail was not read${inPart ? ' in full' : ''} (${inShort(trail.reason)}), so AWS calls may be missing.`,
    log && `The ${whatIsRead(LOG_CALL)} were not read (${inShort(log.reason)}).`,
    timeline.length >= MAX_TIMELINE_ENTRIES &&
      `Only the first and the latest events are kept, ${timeline.length} in all.`,
  ].flatMap((text) => (text ? gap(text) : []));
  return gaps.length + timeline.length > 0 ? gaps : [nothingFound('Rollcall has recorded no event for this finding.')];
}
