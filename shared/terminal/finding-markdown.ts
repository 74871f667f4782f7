import { bootStepsOf, bootStepText } from '../model/boot-stages.js';
import { firstSeenOf } from '../model/failure-start.js';
import { type Cause, type Finding, isFirm, RESOLUTION_TEXTS } from '../model/finding.js';
import { accountLabel } from '../model/fleet.js';
import { graceText } from '../model/grace.js';
import { findingImpactText } from '../model/impact.js';
import { nextStepOf } from '../model/next-step.js';
import { duration } from '../model/time.js';
import { noCauseText, sampleText, timelineNotes } from '../model/unknowns.js';
import { amiLabel } from '../text/ami.js';
import { stepsOf } from '../text/fix.js';
import {
  codeBlock,
  inlineCode,
  markdownBlocks,
  markdownList,
  markdownSection,
  markdownTable,
  markdownText,
} from '../text/markdown.js';
import { changesInFull, notCheckedInFull } from './finding.js';

const MAX_LISTED_INSTANCES = 20;

const fixBlocks = (fix: string): string[] =>
  stepsOf(fix).map((step) => (typeof step === 'string' ? markdownText(step) : codeBlock(step.run, 'sh')));

/** All that is known of a finding, for a ticket or a post-mortem. `notes` join the facts at the top. */
export function findingMarkdown(finding: Finding, notes: readonly LabelledFact[] = []): string {
  const { causes, boots, timeline, history } = finding;
  const [boot] = boots;
  return markdownBlocks(
    `# ${markdownText(`${finding.cluster} / ${finding.group}: ${finding.summary}`)}`,
    factList([...factsOf(finding), ...notes]),
    !causes.some(isFirm) && unknownCause(finding),
    ...causes.map((cause, i) => causeSection(cause, isFirm(cause) ? (i === 0 ? 'Cause' : 'Also') : 'Possibly')),
    markdownSection('What changed', markdownList(changesInFull(finding))),
    instancesSection(finding),
    boot &&
      markdownSection(
        `Boot of ${boot.instance}`,
        markdownTable(bootStepsOf(finding.kind, boot.stages), [
          { title: 'Stage', text: ({ title }) => title },
          { title: 'Result', text: ({ status }) => status },
          { title: 'Detail', text: bootStepText },
        ]),
      ),
    markdownSection(
      'Timeline',
      markdownTable(timeline, [
        { title: 'Time', text: ({ at }) => at },
        { title: 'Source', text: ({ source }) => source },
        { title: 'Instance', text: ({ instance }) => instance },
        { title: 'Event', text: ({ text }) => text },
      ]),
      ...timelineNotes(finding).map(({ text }) => markdownText(text)),
    ),
    markdownSection('Not checked', markdownList(finding.unchecked.map(notCheckedInFull))),
    markdownSection('History', markdownList(history.map(({ at, event, text }) => `${at} ${event}: ${text}`))),
  );
}

type LabelledFact = readonly [label: string, text: string | false | undefined];

const factList = (facts: readonly LabelledFact[]): string =>
  facts.flatMap(([label, text]) => (text ? `- **${label}:** ${markdownText(text)}` : [])).join('\n');

function factsOf(finding: Finding): LabelledFact[] {
  const { severity, criticalBecause, openedAt, resolvedAt, resolution, failingSince } = finding;
  const firstSeen = firstSeenOf(finding);
  const lasted = resolvedAt && duration(Date.parse(resolvedAt) - Date.parse(openedAt));
  return [
    ['Finding', `${finding.id} (${finding.kind})`],
    ['Status', resolution ? `ended: ${RESOLUTION_TEXTS[resolution]}` : finding.status],
    ['Severity', criticalBecause ? `${severity}, because ${criticalBecause}` : severity],
    ['Where', `${accountLabel(finding)}, ${finding.region}`],
    ['Team', finding.team],
    ['Grace', finding.grace && graceText(finding.grace)],
    ['Impact', findingImpactText(finding)],
    ['Evidence', sampleText(finding)],
    ['Predicted', finding.predicted && `since ${finding.predicted.since}, by preflight (${finding.predicted.rule})`],
    firstSeen ? ['First seen', `${firstSeen}; its start is not known`] : ['Began', failingSince],
    ['Detected', openedAt],
    ['Ended', resolvedAt && `${resolvedAt}, ${lasted} after it was detected`],
  ];
}

const causeSection = ({ summary, rule, confidence, evidence, fix }: Cause, title: string): string =>
  markdownSection(
    title,
    `${markdownText(summary)} (${inlineCode(rule)}, ${confidence})`,
    evidence.length > 0 && `### Evidence\n\n${markdownList(evidence)}`,
    fix && markdownBlocks('### Fix', ...fixBlocks(fix)),
  );

function unknownCause(finding: Finding): string {
  const next = nextStepOf(finding);
  return markdownSection(
    'Cause',
    `Unknown. ${noCauseText(finding)}`,
    next && markdownBlocks(factList(next.facts), '### Next step', ...fixBlocks(next.fix)),
  );
}

function instancesSection({ instances, instanceCount, amiNames }: Finding): string {
  const listed = instances.slice(0, MAX_LISTED_INSTANCES);
  return markdownSection(
    'Instances',
    markdownTable(listed, [
      { title: 'Instance', text: ({ id }) => id },
      { title: 'State', text: ({ state }) => state },
      { title: 'Launched', text: ({ launchedAt }) => launchedAt },
      { title: 'Type', text: ({ type }) => type },
      { title: 'AMI', text: ({ ami }) => ami && amiLabel(ami, amiNames) },
      { title: 'Subnet', text: ({ subnet }) => subnet },
      { title: 'Node', text: ({ node }) => node },
    ]),
    instanceCount > listed.length && `And ${instanceCount - listed.length} more.`,
  );
}
