import { InputError } from '../../../shared/model/errors.js';
import { type Cause, type Finding, isFirm } from '../../../shared/model/finding.js';
import { isInstanceId } from '../../../shared/model/finding-names.js';
import type { InstanceStatus } from '../../../shared/roll-call/status.js';
import { renderCauses, renderFinding } from '../../../shared/terminal/finding.js';
import { statusText } from '../../../shared/terminal/instance-status.js';
import { printable, printableJson } from '../../../shared/text/printable.js';
import type { ApiOptions } from '../deployment.js';
import { EXIT } from '../exit-codes.js';
import { terminalStyle } from '../terminal.js';
import { causesIn, doubted, loadJournal, type Whereabouts, withCauses } from './journal.js';
import { findNamed, onlyOne, parseMachineName, withoutInstanceText } from './machine-name.js';
import { scanWithProgress } from './scan.js';
import { NoAccessError } from './sign-in.js';
import { openSources, type ScanSources, type SourceOptions } from './sources.js';
import { askDeployment } from './stored-finding.js';

export interface ExplainOptions extends SourceOptions, Pick<ApiOptions, 'stack' | 'apiUrl'> {
  json?: boolean;
  journal?: string;
}

const NOTHING_IN_JOURNAL =
  'The journal shows no fatal error, and none that lasts. If it is of one unit or of a short time, give the whole boot: journalctl -b.';

/** What EC2, the cluster and the deployment know of an instance. `id` is a Node's name where that led to none. */
type Known = { id: string; sources?: ScanSources; where?: Whereabouts } & (
  | { finding: Finding; now: number }
  | { status: Exclude<Standing, 'not-found'>; summary: string }
  | { notFound: string }
);

export async function runExplain(text: string, options: ExplainOptions): Promise<void> {
  const name = parseMachineName(text);
  // Before the scan, so that a wrong file is refused at once.
  const journal = options.journal === undefined ? undefined : await loadJournal(options.journal, name);
  const known = await lookUp(name, options).catch((error: unknown): Known => {
    // A journal can be read without AWS.
    if (!journal || !(error instanceof NoAccessError)) throw error;
    return { id: name, notFound: `${name} was not looked up. ${error.message}` };
  });
  const { id } = known;
  const from = journal?.from.instance ?? id;
  if (isInstanceId(id) && from !== id) throw new InputError(`The journal is not from ${id}, which is ${name}.`);
  const causes = journal && (await causesIn(journal, id, known.sources, known.where));

  if ('finding' in known) {
    const finding = causes ? withCauses(known.finding, id, causes) : known.finding;
    const view = { ...terminalStyle(), now: known.now, instance: id };
    console.log(options.json ? printableJson(finding) : renderFinding(finding, view));
    if (causes?.length === 0) console.error(NOTHING_IN_JOURNAL);
    process.exitCode = EXIT.findings;
  } else if ('status' in known) printStatus(id, known.status, known.summary, causes, options);
  else if (causes) printStatus(id, 'not-found', known.notFound, causes, options);
  else throw new InputError(known.notFound);
}

async function lookUp(name: string, options: ExplainOptions): Promise<Known> {
  const sources = await openSources(options);
  const { audits, report } = await scanWithProgress(sources, options.cluster, name);
  const rollCalls = audits.flatMap(({ clusters }) => clusters.flatMap(({ rollCall }) => rollCall ?? []));
  const named = isInstanceId(name) ? undefined : findNamed(name, rollCalls);
  let id = named?.instanceId ?? name;

  const rollCall = rollCalls.find(({ roll }) => roll.byId.has(id));
  const status = rollCall?.statuses.get(id);
  const live = report.findings.find((finding) => concerns(finding, id));
  // What was stored while the instance ran is better than what can be read of it now.
  const ended = (!status || status.is === 'gone') && (!named || named.instanceId);
  const stored =
    ended && options.fleet === undefined ? await askDeployment(id, deploymentOf(options, sources)) : undefined;
  const machine = onlyOne(
    name,
    stored?.machines.map((one) => ({ ...one, place: one.finding, instanceId: one.instance })) ?? [],
  );
  id = machine?.instance ?? id;
  const finding = machine?.finding ?? live;
  if (finding) {
    const { account, region, cluster, instances } = finding;
    const privateIp = instances.find((instance) => instance.id === id)?.privateIp;
    return { id, finding, now: sources.now, sources, where: { account, region, cluster, privateIp } };
  }

  if (rollCall && status) {
    const { name, scope } = rollCall.roll.cluster;
    const where = { ...scope, cluster: name };
    return { id, status: status.is, summary: statusText(id, status, rollCall), sources, where };
  }
  if (named) return { id, status: 'no-instance', summary: withoutInstanceText(named) };
  const row = report.coverage.find(
    ({ detail, undetectable }) => isInstanceId(id) && `${detail} ${undetectable}`.includes(id),
  );
  if (row) {
    const summary = `${id} may belong to ${row.cluster ? `cluster ${row.cluster}` : 'a cluster'}, and could not be checked. ${row.detail}`;
    return { id, status: 'unverified', summary };
  }
  // A Node's name can be in any cluster whose Nodes were not read.
  const blind = report.coverage.find(({ status }) => (isInstanceId(id) ? status === 'blind' : status !== 'full'));
  // A result with no clusters has said so already.
  const lookedIn = report.coverage.length > 0 ? ` ${printable(sources.lookedIn)}` : '';
  const where = blind
    ? `Part of the fleet could not be read (${blind.detail}), and ${id} is not in the part that was read`
    : `${id} is not in any cluster of the accounts and regions that were scanned`;
  return { id, notFound: `${where}${stored ? `; ${stored.whyNot}` : ''}.${lookedIn}` };
}

type Standing = InstanceStatus['is'] | 'not-found' | 'no-instance';

/** Where the JSON's released values differ from the statuses' names. */
const STANDINGS: Partial<Record<Standing, string>> = { waiting: 'settling', failing: 'in-trouble' };

/** `found` are the causes in the journal, if one was given. */
function printStatus(
  id: string,
  status: Standing,
  summary: string,
  found: Cause[] | undefined,
  { json }: ExplainOptions,
): void {
  const causes = found && status === 'present' ? doubted(found, 'The instance is a working node now') : found;
  const told = causes && (causes.length > 0 ? renderCauses(causes, terminalStyle()) : NOTHING_IN_JOURNAL);
  console.log(
    json
      ? printableJson({ instance: id, standing: STANDINGS[status] ?? status, summary, causes })
      : printable(summary) + (told ? `\n\n${told}` : ''),
  );
  if (causes?.some(isFirm)) process.exitCode = EXIT.findings;
  else if (status === 'unverified' || status === 'doubtful' || status === 'not-found' || status === 'no-instance')
    process.exitCode = EXIT.notCovered;
}

const concerns = ({ instances, boots }: Finding, id: string): boolean =>
  instances.some((instance) => instance.id === id) || boots.some(({ instance }) => instance === id);

const deploymentOf = ({ stack, apiUrl, region }: ExplainOptions, { profiles }: ScanSources): ApiOptions => ({
  stack,
  apiUrl,
  profile: profiles?.[0],
  region: apiUrl ? undefined : region?.find((name) => name !== 'all'),
});
