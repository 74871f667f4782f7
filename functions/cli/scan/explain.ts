import type { FindingDetail } from '../../../shared/api/answers.js';
import type { ApiClient } from '../../../shared/api/client.js';
import { InputError, messageOf } from '../../../shared/model/errors.js';
import { type Cause, type Finding, isFirm } from '../../../shared/model/finding.js';
import type { ListedFinding } from '../../../shared/model/listed-finding.js';
import type { InstanceStatus } from '../../../shared/roll-call/status.js';
import { renderCauses, renderFinding } from '../../../shared/terminal/finding.js';
import { statusText } from '../../../shared/terminal/instance-status.js';
import { printable, printableJson } from '../../../shared/text/printable.js';
import { type ApiOptions, connectApi } from '../deployment.js';
import { EXIT } from '../exit-codes.js';
import { terminalStyle } from '../terminal.js';
import { causesIn, doubted, loadJournal, type Whereabouts, withCauses } from './journal.js';
import { scanWithProgress } from './scan.js';
import { NoAccessError } from './sign-in.js';
import { openSources, type ScanSources, type SourceOptions } from './sources.js';

export interface ExplainOptions extends SourceOptions, Pick<ApiOptions, 'stack' | 'apiUrl'> {
  json?: boolean;
  journal?: string;
}

/** The filter has no index, so each page reads a bounded number of findings. */
const MAX_PAGES = 200;
const NOTHING_IN_JOURNAL =
  'The journal shows no fatal error, and none that lasts. If it is of one unit or of a short time, give the whole boot: journalctl -b.';

/** What EC2, the cluster and the deployment know of an instance. */
type Known = { sources?: ScanSources; where?: Whereabouts } & (
  | { finding: Finding; now: number }
  | { status: InstanceStatus['is']; summary: string }
  | { notFound: string }
);

export async function runExplain(text: string, options: ExplainOptions): Promise<void> {
  const id = text.trim().toLowerCase();
  if (!/^i-([0-9a-f]{8}|[0-9a-f]{17})$/.test(id))
    throw new InputError(`${JSON.stringify(text)} is not an instance id such as i-0123456789abcdef0.`);
  const journal = options.journal === undefined ? undefined : await loadJournal(options.journal, id);
  const known = await lookUp(id, options).catch((error: unknown): Known => {
    // A journal can be read without AWS.
    if (!journal || !(error instanceof NoAccessError)) throw error;
    return { notFound: `${id} was not looked up. ${error.message}` };
  });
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

async function lookUp(id: string, options: ExplainOptions): Promise<Known> {
  const sources = await openSources(options);
  const { audits, report } = await scanWithProgress(sources, options.cluster, id);

  const rollCall = audits
    .flatMap(({ clusters }) => clusters)
    .find((cluster) => cluster.rollCall?.roll.byId.has(id))?.rollCall;
  const status = rollCall?.statuses.get(id);
  const live = report.findings.find((finding) => concerns(finding, id));
  // What was stored while the instance ran is better than what can be read of it now.
  const ended = !status || status.is === 'gone';
  const stored =
    ended && options.fleet === undefined
      ? await askDeployment(id, { ...options, profile: sources.profiles })
      : undefined;
  const finding = stored?.finding ?? live;
  if (finding) {
    const { account, region, cluster, instances } = finding;
    const privateIp = instances.find((instance) => instance.id === id)?.privateIp;
    return { finding, now: sources.now, sources, where: { account, region, cluster, privateIp } };
  }

  if (rollCall && status) {
    const { name, scope } = rollCall.roll.cluster;
    const where = { ...scope, cluster: name };
    return { status: status.is, summary: statusText(id, status, rollCall), sources, where };
  }
  const row = report.coverage.find(({ detail, undetectable }) => `${detail} ${undetectable}`.includes(id));
  if (row) {
    const summary = `${id} may belong to ${row.cluster ? `cluster ${row.cluster}` : 'a cluster'}, and could not be checked. ${row.detail}`;
    return { status: 'unverified', summary };
  }
  const blind = report.coverage.find(({ status }) => status === 'blind');
  // A result with no clusters has said so already.
  const lookedIn = report.coverage.length > 0 ? ` ${printable(sources.lookedIn)}` : '';
  const where = blind
    ? `Part of the fleet could not be read (${blind.detail}), and ${id} is not in the part that was read`
    : `${id} is not in any cluster of the accounts and regions that were scanned`;
  return { notFound: `${where}${stored ? `; ${stored.whyNot}` : ''}.${lookedIn}` };
}

type Standing = InstanceStatus['is'] | 'not-found';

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
  else if (status === 'unverified' || status === 'doubtful' || status === 'not-found')
    process.exitCode = EXIT.notCovered;
}

const concerns = ({ instances, boots }: Finding, id: string): boolean =>
  instances.some((instance) => instance.id === id) || boots.some(({ instance }) => instance === id);

async function askDeployment(
  id: string,
  { stack, apiUrl, profile, region }: ExplainOptions,
): Promise<{ finding?: Finding; whyNot?: string }> {
  try {
    const api = await connectApi({
      stack,
      apiUrl,
      profile: profile?.[0],
      region: apiUrl ? undefined : region?.find((name) => name !== 'all'),
    });
    let cursor: string | undefined;
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const page = await api.get<{ items: ListedFinding[]; cursor?: string | null }>('/findings', {
        instance: id,
        cursor,
      });
      const [listed] = page.items;
      if (listed)
        return { finding: await episodeOf(id, listed, api), whyNot: `it was in an older episode of ${listed.id}` };
      cursor = page.cursor ?? undefined;
      if (!cursor) return { whyNot: 'no stored finding lists it' };
    }
    return { whyNot: 'it is not among the most recent stored findings' };
  } catch (error) {
    return { whyNot: `the stored findings could not be read (${messageOf(error)})` };
  }
}

/** The latest episode that the instance was in. Undefined when that one has expired. */
async function episodeOf(id: string, listed: ListedFinding, api: ApiClient): Promise<Finding | undefined> {
  const latest = await api.get<FindingDetail>(`/findings/${listed.id}`);
  if (concerns(latest, id)) return latest;
  for (const { episode } of latest.episodes.toSorted((a, b) => b.episode - a.episode)) {
    const earlier = await api.get<FindingDetail>(`/findings/${listed.id}`, { episode });
    if (concerns(earlier, id)) return earlier;
  }
}
