import { type ScanTarget, scan } from '../../../shared/audit/scan.js';
import { historyOfOneLook, type LaunchHistory } from '../../../shared/launches/history.js';
import { asUnseen, type LaunchRecord } from '../../../shared/launches/record.js';
import { CallError, InputError } from '../../../shared/model/errors.js';
import type { Finding } from '../../../shared/model/finding.js';
import { amisOf } from '../../../shared/model/listed-finding.js';
import type { ScanCoverage } from '../../../shared/model/report.js';
import { iso } from '../../../shared/model/time.js';
import { explainingFindings } from '../../../shared/rollouts/causes.js';
import { inventoryOf } from '../../../shared/rollouts/inventory.js';
import { joinsOf } from '../../../shared/rollouts/joins.js';
import { episodeOf, reportOf } from '../../../shared/rollouts/report.js';
import { rolloutOf } from '../../../shared/rollouts/rollout.js';
import { windowOf } from '../../../shared/rollouts/window.js';
import { printNotes } from '../scan/notes.js';
import { openSources } from '../scan/sources.js';
import { withScopeProgress } from '../terminal.js';
import type { HistorySource, LaunchOptions, LaunchQuestion } from './source.js';

const NEEDS_DEPLOYMENT =
  'The window before, pages, repeat offenders, times to resolve and gaps that have ended: only a deployment keeps them.';

export async function oneLookSource(options: LaunchOptions): Promise<HistorySource> {
  const region = options.clusterRegion ? [options.clusterRegion] : options.region;
  const account = options.account === undefined ? undefined : [options.account];
  const open = () => openSources({ ...options, region, account });
  let sources = await open();
  const { settings, now: openedAt } = sources;
  const kind = options.fleet === undefined ? 'live' : 'fleet-file';
  const clusters = options.cluster?.some((name) => name.includes('*')) ? undefined : options.cluster;
  const records = new Map<string, LaunchRecord>();
  let findings: Finding[] = [];
  let coverage: ScanCoverage[] | undefined;

  /** A gap may mean that credentials have expired. Renewed ones are taken if they lead to the same accounts. */
  async function signInAgain(): Promise<void> {
    const renewed = await open().catch((error: unknown) => {
      // The look that follows shows the failure as a gap.
      if (!(error instanceof CallError || error instanceof InputError)) throw error;
    });
    const isKept = ({ account }: ScanTarget) => renewed?.targets.some((target) => target.account === account);
    if (renewed && sources.targets.every(isKept)) sources = renewed;
  }

  async function look(question: Pick<LaunchQuestion, 'since' | 'until'>): Promise<LaunchHistory> {
    if (kind === 'live' && coverage?.some(({ status }) => status !== 'full')) await signInAgain();
    const now = kind === 'live' ? Date.now() : openedAt;
    const window = windowOf(question, now);
    const { launches, report } = await withScopeProgress('Looking', (onProgress) =>
      scan(sources.targets, now, { settings, clusters, withLaunches: true, earlierLaunches: records, onProgress }),
    );
    for (const record of [...[...records.values()].map(asUnseen), ...launches]) records.set(record.id, record);
    findings = [...new Map([...findings, ...report.findings].map((finding) => [finding.id, finding])).values()];
    const isFirst = !coverage;
    coverage = sources.complete(report.coverage);
    if (isFirst) printNotes(sources, coverage, 'nothing');
    return historyOfOneLook([...records.values()], coverage, window, now);
  }

  return {
    kind,
    now: openedAt,
    // A look that found no clusters has said so already.
    lookedIn: () => (coverage?.length ? sources.lookedIn : undefined),
    joins: async (question, by) => joinsOf(await look(question), question, by),
    inventory: async (filter, by) => inventoryOf(await look({}), filter, by),
    async rollout({ since = iso(0), splitAt, ...question }) {
      const history = await look({ since });
      return rolloutOf(history, { ...question, splitAt: splitAt ? Date.parse(splitAt) : undefined });
    },
    async report(question) {
      const launches = await look(question);
      const episodes = findings.map((finding) => episodeOf({ ...finding, openedAt: finding.failingSince }));
      return reportOf({ launches, episodes, pages: [], gaps: [], notRead: [NEEDS_DEPLOYMENT] }, question);
    },
    findings: async (rollout) => explainingFindings(findings, rollout, amisOf),
  };
}
