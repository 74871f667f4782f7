import type { Alert, AlertDetail, AlertSubject, RiskSubject } from '../../model/alert.js';
import { accountLabel } from '../../model/fleet.js';
import { type FixStep, stepsOf } from '../../text/fix.js';
import { listOf } from '../../text/words.js';
import { endingOf, firstSeenIn, groupOf, impactOf, labelOf, nameOf, RISK_ENDING_TEXTS, utc } from './words.js';

const MAX_LISTED = 10;

export type Fact = [label: string, value: string];

/** What email and every destination show of an alert, in reading order. */
export interface Outline {
  heading: string;
  notes: string[];
  /** One line for each finding or risk, when there are several. */
  list: string[];
  facts: Fact[];
  evidence: string[];
  lastChange: Fact[];
  /** The fix, and the next step, each under its heading. */
  actions: [heading: string, steps: FixStep[]][];
}

function lineOf(subject: AlertSubject, alert: Alert): string {
  const { account, accountName = account, region, cluster, severity, summary, cause } = subject;
  const place = cluster === undefined ? nameOf(subject) : `${nameOf(subject)} (${accountName}, ${region})`;
  const mixed = (pick: (other: AlertSubject) => unknown) =>
    alert.findings.some((other) => pick(other) !== pick(subject));
  if (subject.resolvedAt)
    return `${place}: ${endingOf(subject)}${mixed((other) => other.kind) ? ` · was ${subject.kind}` : ''}`;
  const extras = [
    impactOf(subject),
    mixed((other) => other.severity) && severity,
    cause &&
      (alert.type === 'summary' || mixed((other) => other.cause?.rule)) &&
      `${cause.confidence === 'possible' ? 'possibly ' : ''}${cause.rule}`,
  ];
  return [`${place}: ${summary}`, ...extras.filter(Boolean)].join(' · ');
}

function riskLineOf(risk: RiskSubject, { type }: Alert): string {
  const { account, accountName = account, region, ending, summary, cause } = risk;
  const state = ending
    ? RISK_ENDING_TEXTS[ending]
    : type === 'summary'
      ? `the next node will fail · ${cause?.rule}`
      : summary;
  return `${nameOf(risk)} (${accountName}, ${region}): ${state}`;
}

const firstLines = (lines: readonly string[], total: number): string[] => {
  const shown = lines.slice(0, MAX_LISTED);
  return shown.length > 0 && total > shown.length ? [...shown, `… and ${total - shown.length} more`] : shown;
};

type MaybeFact = [label: string, value: string | false | undefined];

const placeFactsOf = (subject: AlertSubject | RiskSubject): MaybeFact[] => [
  ['Account', `${accountLabel(subject)}, ${subject.region}`],
  ['Cluster', subject.cluster && `${subject.cluster}${groupOf(subject) ? `, group ${subject.group}` : ''}`],
  ['Team', subject.team],
];

const riskFactsOf = (risk: RiskSubject, { detail }: Alert): MaybeFact[] => [
  ...placeFactsOf(risk),
  ['Fails in', !risk.ending && risk.failingSubnets && listOf(risk.failingSubnets, MAX_LISTED)],
  ['Predicted since', utc(risk.since)],
  [risk.ending ? 'Was' : 'Cause', !detail && `${risk.summary}${risk.cause ? ` (${causeLabel(risk.cause)})` : ''}`],
];

function factsOf(subject: AlertSubject, alert: Alert): MaybeFact[] {
  const open = !subject.resolvedAt;
  const firstSeen = firstSeenIn(subject);
  return [
    ...placeFactsOf(subject),
    ['Impact', open && impactOf(subject)],
    ['Critical because', open && subject.severity === 'critical' && alert.detail?.criticalBecause],
    [firstSeen ? 'First seen' : 'Since', open && utc(firstSeen ?? subject.since)],
    ['Predicted', open && subject.predicted && `since ${utc(subject.predicted.since)} (${subject.predicted.rule})`],
    ['Ended', !open && alert.type === 'added' && !alert.recovery && endingOf(subject)],
    ['Now', open && alert.recovery && subject.summary],
    [
      'Was',
      !open &&
        (alert.type === 'resolved' || alert.recovery) &&
        `${subject.summary}${subject.cause ? ` (${causeLabel(subject.cause)})` : ''}`,
    ],
  ];
}

const causeLabel = ({ rule, confidence }: NonNullable<AlertSubject['cause']>) => `${rule}, ${confidence}`;

function causeFact({ cause, explanation }: AlertDetail): [string, string | undefined] {
  if (!cause) return ['Cause', explanation];
  return [cause.confidence === 'possible' ? 'Possible cause' : 'Cause', `${cause.summary} (${causeLabel(cause)})`];
}

function actionOf(heading: string, text = ''): Outline['actions'] {
  const steps = stepsOf(text).filter((step) => (typeof step === 'string' ? step : step.run).trim());
  return steps.length > 0 ? [[heading, steps]] : [];
}

export function outlineOf(alert: Alert): Outline {
  const { findings, findingCount, risks = [], riskCount = 0, detail } = alert;
  const [first] = findings;
  const listed = findingCount > 1 || alert.type === 'summary' ? findings.slice(0, MAX_LISTED) : [];
  const [firstRisk] = alert.type === 'summary' ? [] : risks;
  const listedRisks = riskCount > 1 || alert.type === 'summary' ? risks.slice(0, MAX_LISTED) : [];
  const facts = [
    ...(first && (detail || !listed.length) ? factsOf(first, alert) : []),
    ...(firstRisk && (detail || !listedRisks.length) ? riskFactsOf(firstRisk, alert) : []),
    ...(detail ? [['Grace', detail.grace], causeFact(detail), ...(detail.nextStep?.facts ?? [])] : []),
  ];
  return {
    heading: `[${labelOf(alert)}] ${alert.title}`,
    notes: alert.notes,
    list: [
      ...firstLines(
        listed.map((subject) => lineOf(subject, alert)),
        findingCount,
      ),
      ...firstLines(
        listedRisks.map((risk) => riskLineOf(risk, alert)),
        riskCount,
      ),
    ],
    facts: facts.filter((fact): fact is Fact => Boolean(fact[1])),
    evidence: detail?.evidence ?? [],
    lastChange: detail?.lastChange ? [['Last change', detail.lastChange]] : [],
    actions: [...actionOf('Fix', detail?.fix), ...actionOf('Next step', detail?.nextStep?.fix)],
  };
}

/** The heading between a list of findings and the facts of the first. */
export const FIRST_IN_DETAIL = 'Details of the first one';
