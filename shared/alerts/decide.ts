import type { AlertType, PageState } from '../model/alert.js';
import { bySeverity, type Severity } from '../model/finding.js';
import { worstFirst } from '../model/finding-order.js';
import type { Incident, IncidentMember, Page } from '../model/incident.js';
import { HOUR_MS, MINUTE_MS } from '../model/time.js';
import { isOpen } from './incidents.js';
import { coveredBy, type DecisionContext, isCritical, isStillFlapping, pagesOf } from './pages.js';
import { hasEnded, isSilenced } from './silences.js';
import { firmRuleOf } from './subject.js';

const REMINDER_MS = 4 * HOUR_MS;
/** Between two additions, and between two recoveries. */
const UPDATE_GAP_MS = 10 * MINUTE_MS;
/** A recovery waits for one round of sweeps, which may show that the whole incident is over. */
const RECOVERY_WAIT_MS = 5 * MINUTE_MS;

export interface Decision {
  type: Exclude<AlertType, 'summary' | 'test' | 'risk' | 'risk-ended'>;
  /** The members that the message names. It gives details of the first. */
  members: [IncidentMember, ...IncidentMember[]];
  severity: Severity;
  /** For a pager that keeps one page for the whole incident. */
  page?: 'trigger' | 'resolve';
  pages: PageState[];
  silenceEnded?: boolean;
  /** The members have resolved, eased or left the route, and the incident goes on. */
  recovery?: boolean;
}

export const isWorse = (severity: Severity, than: Severity | undefined): boolean =>
  than === undefined || bySeverity({ severity }, { severity: than }) < 0;

export const worstOf = (severity: Severity, other: Severity | undefined): Severity =>
  other === undefined || isWorse(severity, other) ? severity : other;

function unreportedRuleOf(incident: Incident, { subject }: IncidentMember): string | undefined {
  const rule = firmRuleOf(subject);
  return rule && !incident.toldRules.includes(rule) ? rule : undefined;
}

/** Worst first. Only the first is told in detail, so among the most severe, one with a cause to tell takes that place. */
function ranked(incident: Incident, members: readonly IncidentMember[]): IncidentMember[] {
  const news = (member: IncidentMember) =>
    unreportedRuleOf(incident, member) ? 2 : firmRuleOf(member.subject) ? 1 : 0;
  const sorted = members.toSorted((a, b) => worstFirst(a.subject, b.subject));
  const [lead] = sorted.toSorted((a, b) => bySeverity(a.subject, b.subject) || news(b) - news(a));
  return lead ? [lead, ...sorted.filter((member) => member !== lead)] : [];
}

const statesOf = (incident: Incident, actionOf: (page: Page) => PageState['action']): PageState[] =>
  pagesOf(incident).flatMap((page) => {
    const action = actionOf(page);
    const findings = action === 'resolve' ? [] : coveredBy(incident, page).map(({ subject }) => subject.id);
    return action || page.sent ? { id: page.id, action, findings } : [];
  });

const isSpent = (incident: Incident, page: Page): boolean => !coveredBy(incident, page).length;

function closing(incident: Incident, now: number): Decision | undefined {
  const [first, ...rest] = ranked(incident, incident.members);
  if (!first || incident.members.some((member) => isOpen(member) || isStillFlapping(member, now))) return undefined;
  // It keeps the incident's worst severity, so that it passes every filter that an earlier message passed.
  const severity = worstOf(first.subject.severity, incident.toldSeverity);
  const pages = statesOf(incident, () => 'resolve');
  return { type: 'resolved', members: [first, ...rest], severity, page: incident.paged && 'resolve', pages };
}

/** Tells of the findings that are better. One that resolves a page does not wait. */
function recovery(incident: Incident, now: number): Decision | undefined {
  const betterSince = ({ easedAt, subject }: IncidentMember) => easedAt ?? Date.parse(subject.resolvedAt ?? '');
  const better = incident.members.filter((member) =>
    isOpen(member) ? member.told && member.easedAt : member.told && !member.endTold && !isStillFlapping(member, now),
  );
  const spent = pagesOf(incident).filter((page) => isSpent(incident, page));
  const isDue =
    now - (incident.recoveredAt ?? -Infinity) >= UPDATE_GAP_MS &&
    better.some((member) => now - betterSince(member) >= RECOVERY_WAIT_MS);
  if (!spent.length && !isDue) return undefined;

  // A spent page may have covered only findings that no message has named, or that are now on a newer page.
  const { members } = incident;
  const left = [members.filter(({ easedAt }) => easedAt), members.filter(({ pagedBefore }) => pagedBefore)];
  const named = [better, ...left, members].find((some) => some.length);
  const [first, ...rest] = ranked(incident, named ?? []);
  if (!first) return undefined;
  const told = [first, ...rest].reduce((worst, one) => worstOf(worst, one.told), first.subject.severity);
  return {
    type: 'added',
    recovery: true,
    members: [first, ...rest],
    severity: spent.length ? worstOf(told, incident.toldSeverity) : told,
    page: spent.length > 0 && spent.length === pagesOf(incident).length ? 'resolve' : undefined,
    pages: statesOf(incident, (page) => (spent.includes(page) ? 'resolve' : undefined)),
  };
}

/** The one message, if any, that an incident should send now. Its pages must be up to date. */
export function decide(incident: Incident, { now, silences, pageAt }: DecisionContext): Decision | undefined {
  const closed = closing(incident, now);
  if (closed || incident.mergedInto) return closed;
  const audible = incident.members.filter(({ subject, unrouted }) => !unrouted && !isSilenced(subject, silences, now));
  const unsilenced = ranked(incident, audible.filter(isOpen));
  const [worst] = unsilenced;
  if (!worst) return recovery(incident, now);

  const toPage = unsilenced.filter(
    (member) => isCritical(member, pageAt) && pagesOf(incident).some(({ id, sent }) => !sent && id === member.page),
  );
  const message = (type: Decision['type'], named: IncidentMember[], silenceEnded = false): Decision | undefined => {
    const [first, ...rest] = new Set(named);
    if (!first) return undefined;
    const pagesOn = (some: IncidentMember[]) => some.filter((one) => isCritical(one, pageAt)).map(({ page }) => page);
    // Whoever silenced it may have resolved its page too. If the page is still open, the same key makes no second one.
    const triggered = pagesOn(silenceEnded ? named : toPage);
    const updated = pagesOn(type === 'cause' ? named : []);
    const pages = statesOf(incident, (page) => {
      if (triggered.includes(page.id)) return 'trigger';
      if (triggered.length && isSpent(incident, page)) return 'resolve';
      return updated.includes(page.id) ? 'update' : undefined;
    });
    const severity = named.reduce((most, { subject }) => worstOf(most, subject.severity), first.subject.severity);
    return {
      type,
      members: [first, ...rest],
      severity: triggered.length ? severity : first.subject.severity,
      page: triggered.length ? 'trigger' : undefined,
      pages,
      silenceEnded,
    };
  };
  const grown = unsilenced.filter(({ subject, told }) => isWorse(subject.severity, told));
  const isWorstYet = isWorse(worst.subject.severity, incident.toldSeverity);
  if (incident.sent === 0) return message('opened', [...toPage, ...unsilenced]);
  if (toPage.length) return message('worse', [...toPage, ...(isWorstYet ? unsilenced : grown)]);
  if (pagesOf(incident).some((page) => isSpent(incident, page))) return recovery(incident, now);
  if (isWorstYet) return message('worse', unsilenced);

  const newRule = unsilenced.map((member) => unreportedRuleOf(incident, member)).find(Boolean);
  const explained = unsilenced.filter(({ subject }) => newRule && firmRuleOf(subject) === newRule);
  const silenceHasEnded = unsilenced.filter(({ silencedBy }) => silencedBy && hasEnded(silencedBy, silences, now));
  const mayAdd = now - (incident.addedAt ?? -Infinity) >= UPDATE_GAP_MS;
  // One that opened and resolved between two additions is named too: the closing message may be days away.
  const missed = audible.filter((member) => !isOpen(member) && !member.told);
  const remind = worst.subject.severity === 'critical' && now - (incident.toldAt ?? now) >= REMINDER_MS;
  return (
    message('cause', explained) ??
    message('reminder', silenceHasEnded, true) ??
    message('added', mayAdd ? [...grown, ...missed] : []) ??
    recovery(incident, now) ??
    message('reminder', remind ? unsilenced : [])
  );
}
