import { getJoins } from '../../shared/api/launches.js';
import { listRisks } from '../../shared/api/list-risks.js';
import { type Alert, alertSchema } from '../../shared/model/alert.js';
import type { Finding } from '../../shared/model/finding.js';
import { worstFirst } from '../../shared/model/finding-order.js';
import type { RiskRow } from '../../shared/model/risk-row.js';
import { duration, iso } from '../../shared/model/time.js';
import { SAMPLE_STORY_MS } from '../../shared/replay/sample/sample-fleet.js';
import type { Joins } from '../../shared/rollouts/answers.js';
import { getFinding, readStretch } from '../../shared/store/finding-queries.js';
import { listScopes } from '../../shared/store/scopes.js';
import { renderBrief } from '../../shared/terminal/finding.js';
import { renderJoins } from '../../shared/terminal/launches.js';
import { type PrintedReport, renderOverview, renderReport } from '../../shared/terminal/report.js';
import { renderRisk, renderRiskInBrief } from '../../shared/terminal/risk.js';
import { type Column, renderTable } from '../../shared/terminal/table.js';
import { type Style, wrap } from '../../shared/terminal/text.js';
import { printable } from '../../shared/text/printable.js';
import type { Pipeline } from '../local/pipeline.js';
import { playSample } from '../local/sample.js';
import { terminalStyle } from './terminal.js';

/** More than the sample has. */
const MAX_FINDINGS = 100;

type SentAlert = Pipeline['messages'][number] & Alert;

/** `rollcall demo`: what a deployment would store and send, for the sample fleet. */
export async function runDemo({ all = false }: { all?: boolean }): Promise<void> {
  const style = terminalStyle();
  const say = (text: string) => console.log(wrap(text, style.width).join('\n'));
  const section = (title: string, text: string) =>
    console.log(`\n${style.colors.bold(`── ${title} `.padEnd(style.width, '─'))}\n\n${text}`);

  say('This is a synthetic sample fleet. No AWS account is read, and nothing is sent.');
  say(
    `Rollcall's real handlers sweep it for ${duration(SAMPLE_STORY_MS)} of simulated time, while some clusters start to fail.`,
  );
  const { report, alerts, joins, risks } = await sweepSample();
  const [worst] = report.findings;
  const itsAlert = alerts.find(({ text }) => worst && text.includes(worst.id));

  section('Findings', all ? renderReport(report, style) : renderOverview(report, style));
  if (all) section('Alerts', alerts.map((alert) => subjectLine(alert, style)).join('\n'));
  else if (worst) section('The worst finding', renderBrief(worst, { ...style, now: Date.parse(report.at) }));
  if (all) section('Launches, by AMI and instance type', renderJoins(joins, style));
  if (itsAlert) section(`The email about the worst finding, sent at ${timeOf(itsAlert)}`, emailText(itsAlert, style));
  const view = { ...style, now: Date.parse(report.at) };
  if (risks.length > 0)
    section(
      'Predicted: the next node will fail',
      risks.map((risk) => (all ? renderRisk : renderRiskInBrief)(risk, view)).join('\n\n'),
    );

  console.log(`\n${renderTable(NEXT_COMMANDS.slice(all ? 1 : 0), NEXT_COLUMNS, style.colors)}`);
}

const NEXT_COMMANDS = [
  { run: 'npm start -- --all', see: 'Every finding, risk, coverage gap and alert (rollcall demo --all)' },
  { run: 'npm run ui', see: 'This fleet in the dashboard (rollcall ui --sample)' },
  { run: 'npx rollcall gate --sample --ami v20260912', see: 'Why the rollout of a new AMI must stop' },
  { run: 'npx rollcall scan', see: 'Your own clusters' },
];

const NEXT_COLUMNS: Column<(typeof NEXT_COMMANDS)[number]>[] = [
  { title: 'NEXT, RUN', text: ({ run }) => run },
  { title: 'TO SEE', text: ({ see }) => see },
];

async function sweepSample(): Promise<{ report: PrintedReport; alerts: SentAlert[]; joins: Joins; risks: RiskRow[] }> {
  const pipeline = await playSample();
  try {
    const alerts = [...pipeline.messages, ...pipeline.riskMessages]
      .map((message) => ({ ...message, ...alertSchema.parse(JSON.parse(message.json)) }))
      .sort((a, b) => a.at.localeCompare(b.at));
    const { items } = await listRisks(pipeline.table, { verdict: 'will-fail', limit: MAX_FINDINGS }, true);
    const joins = await getJoins(pipeline, { by: ['ami-name', 'type'] });
    return { report: await storedReport(pipeline), alerts, joins, risks: items.filter(({ finding }) => !finding) };
  } finally {
    await pipeline.stop();
  }
}

async function storedReport({ table, clock }: Pipeline): Promise<PrintedReport> {
  const listed = await readStretch(table, { status: 'open' }, MAX_FINDINGS);
  const findings = await Promise.all(listed.findings.map(({ id }) => getFinding(table, id)));
  return {
    at: iso(clock.now()),
    findings: findings.filter((finding): finding is Finding => finding !== undefined).sort(worstFirst),
    coverage: (await listScopes(table)).flatMap(({ coverage = [] }) => coverage),
    excused: [],
  };
}

const timeOf = ({ at }: SentAlert): string => at.slice(11, 16);

const subjectLine = (alert: SentAlert, { colors }: Style): string =>
  `  ${colors.dim(timeOf(alert))}  ${printable(alert.subject)}`;

const emailText = ({ text }: SentAlert, { colors }: Style): string =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => `  ${colors.dim('│')} ${printable(line)}`.trimEnd())
    .join('\n');
