import { type Alert, type AlertSubject, isRiskType, type RiskSubject, type TopicMessage } from '../../model/alert.js';
import { fixOf } from '../../text/fix.js';
import { jsonBytes } from '../../text/json-bytes.js';
import { allPrintable } from '../../text/printable.js';
import { truncate } from '../../text/truncate.js';
import { type Fact, FIRST_IN_DETAIL, outlineOf } from './outline.js';

/** SNS wants fewer than 100. */
const MAX_SUBJECT_CHARS = 99;
// With the detail, these keep a message well under SNS's 256 KiB, even once its JSON is a string in more JSON.
const MAX_FINDINGS_BYTES = 50_000;
const MAX_RISKS_BYTES = 20_000;
const MAX_ATTRIBUTE_BYTES = 20_000;

function withinBytes<T>(items: readonly T[], maxBytes: number): T[] {
  let bytes = 0;
  const over = items.findIndex((item) => {
    bytes += jsonBytes(item) + 1;
    return bytes > maxBytes;
  });
  return items.slice(0, over < 0 ? undefined : over);
}

const factLine = ([label, value]: Fact) => `${label}: ${value}`;

/** The plain text of an alert, as email shows it. */
export function alertText(alert: Alert): string {
  const { heading, notes, list, facts, evidence, lastChange, actions } = outlineOf(alert);
  const paragraphs = [
    [heading, ...notes],
    list.map((line) => `- ${line}`),
    [
      ...(list.length && facts.length ? [`${FIRST_IN_DETAIL}:`] : []),
      ...facts.map(factLine),
      ...evidence.map((line) => `- ${line}`),
      ...lastChange.map(factLine),
    ],
    ...actions.map(([title, steps]) => [`${title}:`, fixOf(...steps)]),
    alert.links.map(({ text, url }) => `${text}: ${url}`),
    alert.commands.map((run) => fixOf({ run })),
  ];
  return `${paragraphs.flatMap((lines) => (lines.length ? lines.join('\n') : [])).join('\n\n')}\n`;
}

interface Addressing {
  /** Its route is the one that carries every alert. */
  complete: boolean;
  /** Accounts that it is about, beside those of its findings. */
  accounts?: string[];
}

/** At most 10 attributes: SNS drops a message with more instead of delivering it raw to a queue. */
export function topicMessageOf(whole: Alert, { complete, accounts = [] }: Addressing): TopicMessage {
  const clean = allPrintable(whole);
  const alert = {
    ...clean,
    findings: withinBytes(clean.findings, MAX_FINDINGS_BYTES),
    risks: clean.risks && withinBytes(clean.risks, MAX_RISKS_BYTES),
  };
  const isOfRisks = isRiskType(clean.type);
  const subjects = isOfRisks ? (clean.risks ?? []) : clean.findings;
  const valuesOf = (pick: (subject: AlertSubject | RiskSubject) => string | undefined) =>
    subjects.flatMap((s) => pick(s) ?? []);
  const lists = Object.entries({
    account: [...valuesOf((subject) => subject.account), ...accounts],
    cluster: valuesOf((subject) => subject.cluster),
    kind: valuesOf((subject) => subject.kind),
    team: valuesOf((subject) => subject.team),
  }).flatMap(([name, values]) =>
    values.length ? [[name, withinBytes([...new Set(values)], MAX_ATTRIBUTE_BYTES)]] : [],
  );
  const { route, type, severity, dedupKey } = alert;
  // Whoever filters the email topic on `feed` has asked for alerts, and gets risks only by asking for those.
  const feed = isOfRisks ? (complete ? 'risks' : 'routed-risks') : complete ? 'all' : 'routed';
  return {
    subject: truncate(outlineOf(alert).heading, MAX_SUBJECT_CHARS),
    text: alertText(alert),
    json: JSON.stringify(alert),
    attributes: { route, feed, type, severity, dedupKey, ...Object.fromEntries(lists) },
  };
}
