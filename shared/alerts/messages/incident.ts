import { ALERT_VERSION, type Alert, type AlertSubject, isAboutGap, type Link } from '../../model/alert.js';
import type { CoverageGap } from '../../model/coverage.js';
import type { Finding, SetApartBy } from '../../model/finding.js';
import type { Incident } from '../../model/incident.js';
import { setApartTexts } from '../../model/pattern.js';
import { duration, iso } from '../../model/time.js';
import { releaseNameOf } from '../../text/ami.js';
import { sh } from '../../text/shell.js';
import { count } from '../../text/words.js';
import { type Decision, isWorse } from '../decide.js';
import { isOpen } from '../incidents.js';
import { stableKey } from '../keys.js';
import { FLAP_HOLD_MS, PAGE_SHARED_MS } from '../pages.js';
import { matches } from '../silences.js';
import { findingTraitsOf, firmRuleOf } from '../subject.js';
import { consoleLinks } from './console-links.js';
import { detailOf } from './detail.js';
import { endingOf, extentOf, firstSeenIn, nameOf, shared, utc } from './words.js';

type Subjects = [AlertSubject, ...AlertSubject[]];

/** The value that all have, if they have the same. */
const sharedAmi = (subjects: Subjects) => subjects[0].amis.find((ami) => subjects.every((s) => s.amis.includes(ami)));

/** A pattern for the AMI release that sets them all apart. Its ids differ from region to region. */
function sharedRelease(subjects: Subjects): string | undefined {
  const release = shared(subjects, ({ setApartBy }) => setApartBy?.amiName && releaseNameOf(setApartBy.amiName));
  const patterns = release ? [release, `${release}-*`] : [];
  return patterns.find((ami) => subjects.every((subject) => matches({ ami }, subject)));
}

/** What has become of the open findings that a recovery names. */
function easingOf({ members }: Decision): string {
  const open = members.filter(isOpen);
  const moved = open.filter(({ subject, told }) => !told || !isWorse(told, subject.severity));
  const severities = [...new Set(open.filter((one) => !moved.includes(one)).map(({ subject }) => subject.severity))];
  return [
    open.length < members.length && `${members.length - open.length} ended`,
    severities.length > 0 && `eased to ${severities.join(' or ')}`,
    ...new Set(
      moved.map(({ unrouted, page }) =>
        page ? 'moved to a newer page' : unrouted ? 'moved to another route' : 'no longer pages',
      ),
    ),
  ]
    .filter(Boolean)
    .join(', ');
}

function titleOf(decision: Decision, subjects: Subjects, incident: Incident): string {
  const { type, silenceEnded, recovery, members } = decision;
  const [first] = subjects;
  const where = subjects.length === 1 ? nameOf(first) : extentOf(subjects);
  if (recovery && members.some(isOpen)) return `${where}: ${easingOf(decision)}`;
  if (type === 'resolved' || recovery) {
    const unverified = subjects.filter(
      ({ resolution }) => resolution === 'terminated' || resolution === 'not-audited',
    ).length;
    return `${where}: ${shared(subjects, endingOf) ?? (unverified ? `ended, fix unverified in ${unverified}` : 'ended')}`;
  }
  const plural = shared(subjects, (subject) => findingTraitsOf(subject)?.plural ?? 'coverage is lost');
  const what = subjects.length === 1 ? first.summary : (plural ?? 'nodes are failing');
  const prefix = {
    opened: '',
    added: 'Also ',
    cause: incident.toldRules.length ? 'New cause for ' : 'Cause found for ',
    worse: members[0].told ? 'Worse in ' : 'Spread to ',
    reminder: silenceEnded ? 'Silence ended for ' : 'Still open in ',
  }[type];
  const over = subjects.every((subject) => !isOpen({ subject }));
  return `${prefix}${where}: ${what}${over ? ' (already ended)' : ''}`;
}

function commonCauseOf(subjects: Subjects): string | false {
  const rule = shared(subjects, firmRuleOf);
  return rule ? `Cause: ${rule}.` : !subjects.some(firmRuleOf) && 'The cause is not known.';
}

function traitNotesOf(subjects: Subjects): string[] {
  const trait = (name: keyof SetApartBy) => shared(subjects, ({ setApartBy }) => setApartBy?.[name]);
  const ami = trait('amiName') ?? shared(subjects, ({ setApartBy }) => releaseNameOf(setApartBy?.amiName ?? ''));
  return setApartTexts((name) => (name === 'amiName' ? ami : trait(name)));
}

function pageNoteOf({ pages }: Decision, incident: Incident): string | false {
  const open = pages.filter(({ action }) => action !== 'resolve');
  if (pages.some(({ id, action }) => action === 'trigger' && id !== incident.id))
    return `The incident has paged before. Findings that get this bad in the next ${duration(PAGE_SHARED_MS)} share this page.`;
  if (open.length === pages.length) return false;
  return open.length ? `One page is resolved, with ${open.length} still open.` : 'The page is resolved.';
}

function lengthNoteOf(subjects: Subjects): string {
  const startOf = (subject: AlertSubject) => Date.parse(firstSeenIn(subject) ?? subject.since);
  const began = Math.min(...subjects.map(startOf));
  const finished = Math.max(...subjects.map(({ resolvedAt }) => (resolvedAt ? Date.parse(resolvedAt) : began)));
  return subjects.some((subject) => firstSeenIn(subject) && startOf(subject) === began)
    ? `It was first seen at ${utc(began)} and ended ${duration(finished - began)} later.`
    : `It started at ${utc(began)} and lasted ${duration(finished - began)}.`;
}

function notesOf(decision: Decision, subjects: Subjects, incident: Incident): string[] {
  const { type, members, recovery, severity } = decision;
  const [first] = subjects;
  const open = incident.members.filter(isOpen).map(({ subject }) => subject);
  const ended = incident.members.length - open.length;
  const unverified = subjects.filter(({ resolution }) => resolution === 'terminated');
  const closing = [
    lengthNoteOf(subjects),
    incident.mergedInto !== undefined && 'Its findings were also reported as part of a larger incident.',
    incident.sent === 0 && !incident.mergedInto && 'It started and ended while alerts were delayed.',
    unverified.length > 0 &&
      (unverified.some((subject) => findingTraitsOf(subject)?.ofLaunches)
        ? 'No instance has joined since, so the next launch may fail in the same way.'
        : 'The machines are gone or out of service, and no replacement has joined.'),
  ];
  const ongoing = [
    (subjects.length > 1 || type === 'added') && !recovery && !isAboutGap(first) && commonCauseOf(subjects),
    ...(recovery ? [] : traitNotesOf(subjects)),
    type !== 'opened' &&
      incident.members.length > 1 &&
      open.length > 0 &&
      `Part of the incident that opened at ${utc(incident.openedAt)}: ${count(open.length, 'finding')} open in ${extentOf(open)}${ended ? `, ${ended} resolved` : ''}.`,
    type === 'worse' && isWorse(severity, incident.toldSeverity) && `The severity was ${incident.toldSeverity} before.`,
    pageNoteOf(decision, incident),
    members.some(({ worsened, told }) => worsened && !told) &&
      'It was listed in a summary of existing problems, and is now worse.',
    members.some((member) => member.flapping && (!recovery || isOpen(member))) &&
      `It is flapping. It will be reported as resolved after ${duration(FLAP_HOLD_MS)} without a failure.`,
  ];
  return (type === 'resolved' ? closing : ongoing).filter((note): note is string => Boolean(note));
}

/** Ready to paste. The silence covers the findings that the message names, as narrowly as one command can. */
function commandsOf({ type, recovery }: Decision, subjects: Subjects): string[] {
  const [first] = subjects;
  const show = isAboutGap(first) ? 'rollcall coverage' : sh`rollcall show ${first.id}`;
  if (type === 'resolved' || recovery) return isAboutGap(first) ? [] : [show];
  const rule = shared(subjects, firmRuleOf);
  const options = Object.entries({
    account: shared(subjects, (subject) => subject.account),
    cluster: shared(subjects, (subject) => subject.cluster),
    rule,
    ami: (rule ? undefined : sharedAmi(subjects)) ?? sharedRelease(subjects),
    kind: rule ? undefined : shared(subjects, (subject) => subject.kind),
    'cluster-region': shared(subjects, (subject) => subject.region),
  }).flatMap(([option, value]) => (value === undefined ? [] : [`--${option}`, value]));
  // A region alone would silence all that fails there.
  const isNarrow = options.some((word) => word.startsWith('--') && word !== '--cluster-region');
  const matchers = subjects.length > 1 && isNarrow ? options : [first.id];
  return [show, sh`rollcall silence ${matchers} --for 4h --reason ${'Looking into it'}`];
}

export const runbookLinks = (url: string | undefined): Link[] =>
  url ? [{ text: 'Runbook', url: new URL(url).href }] : [];

/** `added` and `resolved` messages are short, and have no detail. */
export const needsDetail = ({ type }: Decision): boolean => type !== 'added' && type !== 'resolved';

interface AlertContext {
  now: number;
  runbook?: string;
  /** The full record of the first finding or gap that the message names. */
  lead?: Finding | CoverageGap;
  /** The cluster is not an EKS cluster, so the EKS console has no page for it. */
  selfRun?: boolean;
}

export function incidentAlert(
  incident: Incident,
  decision: Decision,
  { now, runbook, lead, selfRun = false }: AlertContext,
): Alert {
  const { type, severity, page, pages, recovery, members } = decision;
  const subjects: Subjects = [members[0].subject, ...members.slice(1).map(({ subject }) => subject)];
  const news = subjects.map((subject) => [subject.id, subject.severity, firmRuleOf(subject)]);
  const actions = pages.flatMap(({ id, action }) => (action ? `${action} ${id}` : []));
  // A message about the first page alone keeps the key that it has always had, in case it is in flight at an upgrade.
  const extras = recovery || pages.some(({ id }) => id !== incident.id) ? [recovery, actions] : [];
  return {
    version: ALERT_VERSION,
    dedupKey: stableKey('msg', incident.id, incident.sent, type, news, ...extras),
    type,
    route: incident.route,
    incident: incident.id,
    sequence: incident.sent + 1,
    page,
    pages,
    recovery,
    at: iso(now),
    severity,
    title: titleOf(decision, subjects, incident),
    notes: notesOf(decision, subjects, incident),
    findings: subjects,
    findingCount: subjects.length,
    detail: lead && detailOf(lead),
    links: needsDetail(decision)
      ? [...(lead && 'kind' in lead ? consoleLinks(lead, selfRun) : []), ...runbookLinks(runbook)]
      : [],
    commands: commandsOf(decision, subjects),
  };
}
