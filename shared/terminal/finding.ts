import { isAllClear } from '../model/alert.js';
import { type BootStep, bootStepsOf, bootStepText } from '../model/boot-stages.js';
import { firstSeenOf } from '../model/failure-start.js';
import { type Cause, type Finding, isFirm, RESOLUTION_TEXTS, type Unchecked } from '../model/finding.js';
import { accountLabel } from '../model/fleet.js';
import { graceText, unusualGraceText } from '../model/grace.js';
import { findingImpactText } from '../model/impact.js';
import { nextStepOf } from '../model/next-step.js';
import { duration, MINUTE_MS } from '../model/time.js';
import { changeNotes, noCauseText, sampleText, timelineNotes, unreadChangesText } from '../model/unknowns.js';
import { amiLabel, withAmiNames } from '../text/ami.js';
import { notCheckedTexts, whatIsRead } from '../text/not-checked.js';
import { allPrintable } from '../text/printable.js';
import { count, listOf } from '../text/words.js';
import { bullets, field, fixField, hanging, prose, SEVERITY_COLOURS, type Style } from './text.js';

export interface FindingView extends Style {
  now: number;
  /** Show this instance instead of the whole group. */
  instance?: string;
}

const MAX_NAMED_INSTANCES = 6;
const BRIEF_LINES = 3;

/** All that is known of a finding. */
export function renderFinding(raw: Finding, view: FindingView): string {
  const finding = allPrintable(raw);
  const { instance } = view;
  const diagnosed = finding.boots.some((boot) => boot.instance === instance);
  const own = diagnosed ? instance : undefined;
  const causes = finding.causes.filter((cause) => !own || cause.instances.includes(own));
  const boot = finding.boots.find((candidate) => !own || candidate.instance === own);
  const timeline = finding.timeline.filter((entry) => !own || (entry.instance ?? own) === own);
  const day = timeline.every(({ at }) => at.startsWith(new Date(view.now).toISOString().slice(0, 10))) ? 11 : 0;
  const borrowed =
    instance &&
    !diagnosed &&
    boot &&
    `${instance} was not diagnosed. The details below are from other instances of its group.`;

  const sections = [
    [
      ...heading(finding, view),
      ...field('Instances', instanceLines(finding, view), view),
      ...field('Grace', prose(finding.grace && graceText(finding.grace), view), view),
      ...field('Note', prose(borrowed || (instance ? undefined : sampleText(finding)), view), view),
    ],
    field(
      'Boot',
      boot
        ? [
            ...(own ? [] : [view.colors.dim(boot.instance)]),
            ...bootStepsOf(finding.kind, boot.stages).flatMap((step) => stepLines(step, view)),
          ]
        : [],
      view,
    ),
    field(
      'Timeline',
      [
        ...timeline.flatMap(({ at, source, text }) =>
          hanging(`${at.slice(day)}  ${source.padEnd(11)} `, text, view, view.colors.dim),
        ),
        ...timelineNotes(finding).flatMap(({ text }) => prose(text, view)),
      ],
      view,
    ),
    ...(causes.some(isFirm) ? [] : [unknownCause(finding, view)]),
    ...causes.map((cause, i) =>
      causeLines(cause, i === 0 && isFirm(cause) ? 'Cause' : isFirm(cause) ? 'Also' : 'Possibly', view),
    ),
    field('Changed', bullets(changesInFull(finding), view), view),
    field('Not checked', bullets(finding.unchecked.map(notCheckedInFull), view), view),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** What an engineer needs first: what, why, and the fix. */
export function renderBrief(raw: Finding, view: FindingView): string {
  const finding = allPrintable(raw);
  const [cause, ...others] = finding.causes;
  const firm = cause !== undefined && isFirm(cause);
  return [
    ...heading(finding, view),
    ...field('Instances', prose(namedInstances(finding, BRIEF_LINES), view), view),
    ...field('Grace', prose(unusualGraceText(finding.grace), view), view),
    ...(firm ? [] : unknownCause(finding, view)),
    ...(cause ? causeLines(cause, firm ? 'Cause' : 'Possibly', view) : []),
    ...field(
      'Also',
      bullets(
        others.map(({ rule, confidence, summary }) => `${summary} (${rule}, ${confidence})`),
        view,
      ),
      view,
    ),
    ...field(
      'Changed',
      bullets(
        changeTexts(finding)
          .slice(0, BRIEF_LINES)
          .concat(unreadChangesText(finding) ?? []),
        view,
      ),
      view,
    ),
    ...field('Not checked', notCheckedLines(finding, view), view),
  ].join('\n');
}

function heading(finding: Finding, view: FindingView): string[] {
  const { colors, now } = view;
  const { severity, resolution } = finding;
  const ended = isAllClear(finding) ? colors.green('RESOLVED') : 'CLOSED';
  const badge = resolution ? ended : colors[SEVERITY_COLOURS[severity]](severity.toUpperCase());
  const impact = findingImpactText(finding);
  const joined = impact ? `; ${impact}` : '';
  const firstSeen = firstSeenOf(finding);
  const lastedMs = now - Date.parse(firstSeen ?? finding.failingSince);
  const lasted = firstSeen ? 'Since an unknown time' : `For ${duration(lastedMs)}`;
  const seen = firstSeen && (lastedMs < MINUTE_MS ? 'Just now' : `${duration(lastedMs)} ago`);
  const when = resolution ? `Ended: ${RESOLUTION_TEXTS[resolution]}` : lasted;
  return [
    `${colors.bold(badge)}  ${colors.bold(`${finding.cluster} / ${finding.group}`)}: ${finding.summary}`,
    ...field(
      'Where',
      prose(`${accountLabel(finding)}, ${finding.region}${finding.team ? `, team ${finding.team}` : ''}`, view),
      view,
    ),
    ...field('State', prose(`${when}${joined} (${finding.kind}, ${finding.id})`, view), view),
    ...field('First seen', prose(seen, view), view),
    ...field(
      'Predicted',
      prose(
        finding.predicted &&
          `Since ${finding.predicted.since}, by preflight (${finding.predicted.rule}, ${finding.predicted.risk})`,
        view,
      ),
      view,
    ),
    ...field(
      'Critical',
      finding.criticalBecause && !resolution ? prose(`Because ${finding.criticalBecause}`, view) : [],
      view,
    ),
  ];
}

function namedInstances({ instances, instanceCount }: Finding, max: number): string {
  const named = instances.slice(0, max).map(({ id, state }) => (state === 'running' ? id : `${id} (${state})`));
  return [...named, ...(instanceCount > named.length ? [`and ${instanceCount - named.length} more`] : [])].join(', ');
}

function instanceLines(finding: Finding, view: FindingView): string[] {
  const own = finding.instances.find(({ id }) => id === view.instance);
  if (!own) return prose(namedInstances(finding, MAX_NAMED_INSTANCES), view);
  const others = finding.instanceCount > 1 ? `, with ${count(finding.instanceCount - 1, 'other')}` : '';
  const facts = [
    own.type,
    own.ami && amiLabel(own.ami, finding.amiNames),
    own.subnet,
    own.launchTemplate,
    own.node && `Node ${own.node}`,
  ].filter(Boolean);
  return [`${view.colors.bold(own.id)} (${own.state})${others}`, ...prose(facts.join(', '), view)];
}

const STAGE_MARKS = {
  passed: ['✓', 'green'],
  failed: ['✗', 'red'],
  unknown: ['?', 'yellow'],
  'not-reached': ['·', 'dim'],
} as const;

function stepLines(step: BootStep, style: Style): string[] {
  const [mark, colour] = STAGE_MARKS[step.status];
  return hanging(`${mark} ${step.title.padEnd(26)}`, bootStepText(step), style, style.colors[colour]);
}

/** Causes that belong to no finding, best first. */
export const renderCauses = (causes: readonly Cause[], style: Style): string =>
  allPrintable(causes)
    .map((cause, i) => causeLines(cause, isFirm(cause) ? (i === 0 ? 'Cause' : 'Also') : 'Possibly', style).join('\n'))
    .join('\n\n');

const causeLines = (cause: Cause, label: string, style: Style): string[] => [
  ...field(
    label,
    [...prose(cause.summary, style).map(style.colors.bold), style.colors.dim(`${cause.rule}, ${cause.confidence}`)],
    style,
  ),
  ...field('Evidence', bullets(cause.evidence, style), style),
  ...fixField(cause.fix, style),
];

function notCheckedLines({ unchecked }: Finding, style: Style): string[] {
  const texts = notCheckedTexts(unchecked);
  const more = texts.length > BRIEF_LINES ? [`and ${texts.length - BRIEF_LINES} more`] : [];
  return texts.length > 1 ? bullets([...texts.slice(0, BRIEF_LINES), ...more], style) : prose(texts[0], style);
}

export function notCheckedInFull({ call, reason, rules }: Unchecked): string {
  if (rules[0] === call) return `${whatIsRead(call)}: ${reason}`;
  const skipped = rules.length > 0 ? ` Rules that did not run: ${listOf(rules, 4)}.` : '';
  return `${whatIsRead(call)}: ${reason.replace(/\.?$/, '.')}${call.includes(':') ? ` Call: ${call}.` : ''}${skipped}`;
}

function unknownCause(finding: Finding, style: Style): string[] {
  const next = nextStepOf(finding);
  return [
    ...field('Cause', prose(`Unknown. ${noCauseText(finding)}`, style), style),
    ...(next?.facts.flatMap(([label, text]) => field(label, prose(text, style), style)) ?? []),
    ...(next ? fixField(next.fix, style, 'Next step') : []),
  ];
}

export const changesInFull = (finding: Finding): string[] => [
  ...changeTexts(finding),
  ...changeNotes(finding).map(({ text }) => text),
];

function changeTexts({ changes, amiNames }: Finding): string[] {
  const { baseline, differences, events, updates } = changes;
  return [
    ...differences.map(
      ({ setting, before, after }) =>
        `The ${setting} is ${after}. The last instance that joined (${baseline?.instance}) had ${before}`,
    ),
    ...updates,
    ...events.map(
      ({ at, action, resource, by }) =>
        `${at} ${action} on ${resource}, by ${by.replace(/^arn:.*?:(assumed-role|user)\//, '')}`,
    ),
  ].map((text) => withAmiNames(text, amiNames));
}
