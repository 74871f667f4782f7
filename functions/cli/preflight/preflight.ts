import { InputError } from '../../../shared/model/errors.js';
import type { GroupForecast, PreflightReport } from '../../../shared/model/forecast.js';
import { preflight } from '../../../shared/preflight/preflight.js';
import { NO_SUCH_IMAGE, type ProposedChange } from '../../../shared/preflight/what-if/what-if.js';
import { renderCsv } from '../../../shared/terminal/csv.js';
import { FORECAST_CSV, renderPreflight } from '../../../shared/terminal/forecasts.js';
import { renderGaps } from '../../../shared/terminal/report.js';
import { insightsOf } from '../../../shared/terminal/what-if.js';
import { printableJson } from '../../../shared/text/printable.js';
import { listOf } from '../../../shared/text/words.js';
import type { FormatOptions } from '../api/output.js';
import { EXIT } from '../exit-codes.js';
import { emptyHint, printNotes } from '../scan/notes.js';
import { assertClustersFound, recorderFor } from '../scan/scan.js';
import { openSources, type ScanSources, type SourceOptions } from '../scan/sources.js';
import { terminalStyle, withScopeProgress } from '../terminal.js';

export interface PreflightCommandOptions extends SourceOptions, FormatOptions, ProposedChange {
  group?: string[];
  all?: boolean;
  record?: string;
}

function exitCodeOf({ totals: { verdicts }, coverage }: PreflightReport): number {
  if (verdicts['will-fail'] > 0) return EXIT.findings;
  return verdicts.unknown > 0 || coverage.some(({ status }) => status === 'blind') ? EXIT.notCovered : EXIT.clean;
}

export async function runPreflight(options: PreflightCommandOptions): Promise<void> {
  const recorder = await recorderFor(options);
  const sources = await openSources(options, recorder?.wrap);
  const { targets, now, settings } = sources;
  const { to, ami } = options;
  const { report: judged } = await withScopeProgress('Checking', (onProgress, onClusterDone) =>
    preflight(targets, now, {
      settings,
      clusters: options.cluster,
      groups: options.group,
      to,
      ami,
      onProgress,
      onClusterDone,
    }),
  );
  const report = { ...judged, coverage: sources.complete(judged.coverage) };
  assertClustersFound(options.cluster, report.coverage, sources);

  // A mistyped name must not look like a clear group. Where something could not be read, it may be there.
  const absent = options.group?.filter((name) => !report.groups.some(({ group }) => group === name)) ?? [];
  if (absent.length > 0 && report.coverage.every(({ status }) => status === 'full'))
    throw new InputError(`No group named ${listOf(absent)} is in the clusters that were checked.`);

  if (ami) assertImageFound(ami, report);

  print(report, sources, options);
  printNotes(sources, report.coverage, options.format === 'json' || options.format === 'csv' ? 'data' : 'report');
  recorder?.save(sources);
  process.exitCode = exitCodeOf(report) || (absent.length > 0 ? EXIT.notCovered : EXIT.clean);
}

/** An AMI that no region has is a mistyped one. */
function assertImageFound(ami: string, { groups, coverage }: PreflightReport): void {
  const lacksIt = ({ unchecked }: GroupForecast) => unchecked.some(({ call }) => call === NO_SUCH_IMAGE);
  const asked = groups.filter(({ groupType }) => groupType !== 'auto-mode');
  if (asked.length === 0 || !asked.every(lacksIt) || coverage.some(({ status }) => status === 'blind')) return;
  const regions = [...new Set(asked.map(({ region }) => region))];
  throw new InputError(
    `No AMI ${ami} is available in ${listOf(regions)}. An id holds in one region only. A name must be that of an AMI of Amazon's, of the account's own, or shared with it.`,
  );
}

function print(report: PreflightReport, sources: ScanSources, { format, all }: PreflightCommandOptions): void {
  if (format === 'json') console.log(printableJson(report));
  else if (format === 'csv') {
    console.log(
      renderCsv(report.groups, { ...FORECAST_CSV, ...(report.upgrades && { insights: insightsOf(report) }) }).trimEnd(),
    );
    // A row for each group cannot show that groups are missing.
    for (const gap of renderGaps(report.coverage, terminalStyle(process.stderr))) console.error(gap);
  } else console.log(renderPreflight(report, terminalStyle(), { all }) + emptyHint(sources, report.coverage));
}
