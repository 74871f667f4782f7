import { type Scan, scan } from '../../../shared/audit/scan.js';
import { InputError } from '../../../shared/model/errors.js';
import type { Report } from '../../../shared/model/report.js';
import { renderReport } from '../../../shared/terminal/report.js';
import { printable, printableJson } from '../../../shared/text/printable.js';
import { sh } from '../../../shared/text/shell.js';
import { listOf } from '../../../shared/text/words.js';
import { EXIT } from '../exit-codes.js';
import { terminalStyle, withScopeProgress } from '../terminal.js';
import { emptyHint, printNotes } from './notes.js';
import { flagsOf } from './source-flags.js';
import { openSources, type ScanSources, type SourceOptions } from './sources.js';

export interface ScanCommandOptions extends SourceOptions {
  json?: boolean;
  record?: string;
}

const exitCodeOf = ({ findings, coverage }: Report): number =>
  findings.length > 0
    ? EXIT.findings
    : coverage.every(({ status }) => status === 'full')
      ? EXIT.clean
      : EXIT.notCovered;

async function scanSources(sources: ScanSources, clusters?: string[], focus?: string): Promise<Scan> {
  const { targets, now, settings } = sources;
  const { report, ...rest } = await withScopeProgress('Scanning', (onProgress) =>
    scan(targets, now, { settings, clusters, focus, onProgress }),
  );
  return { ...rest, report: { ...report, coverage: sources.complete(report.coverage) } };
}

/** For a command that prints no coverage rows. */
export async function scanWithProgress(sources: ScanSources, clusters?: string[], focus?: string): Promise<Scan> {
  const result = await scanSources(sources, clusters, focus);
  printNotes(sources, result.report.coverage, 'nothing');
  return result;
}

export const recorderFor = async ({ record, fleet }: Pick<ScanCommandOptions, 'record' | 'fleet'>) =>
  record === undefined ? undefined : (await import('./recorder.js')).openRecorder(record, fleet);

/** A mistyped name must not look like a healthy cluster. Where a region could not be read, it may be there. */
export function assertClustersFound(
  names: readonly string[] | undefined,
  coverage: Report['coverage'],
  { lookedIn }: ScanSources,
): void {
  const unknown = names?.filter((name) => !coverage.some(({ cluster = name }) => cluster === name)) ?? [];
  if (unknown.length > 0) throw new InputError(printable(`No cluster named ${listOf(unknown)} was found. ${lookedIn}`));
}

export async function runScan(options: ScanCommandOptions): Promise<void> {
  const recorder = await recorderFor(options);
  const sources = await openSources(options, recorder?.wrap);
  const { report } = await scanSources(sources, options.cluster);
  assertClustersFound(options.cluster, report.coverage, sources);

  const style = terminalStyle();
  console.log(
    options.json
      ? printableJson(report)
      : renderReport(report, style) +
          emptyHint(sources, report.coverage) +
          style.colors.dim(explainHint(report, options)),
  );
  printNotes(sources, report.coverage, options.json ? 'data' : 'report');
  recorder?.save(sources);
  process.exitCode = exitCodeOf(report);
}

/** The command for the worst finding's instance, looking where this scan looked. */
function explainHint({ findings }: Report, options: SourceOptions): string {
  const finding = findings.find(({ boots }) => boots.length > 0);
  const instance = finding?.boots[0]?.instance;
  if (!instance) return '';
  const { fleet, account } = options;
  const live = { ...options, region: [finding.region], account: account && [finding.account], cluster: undefined };
  return `\n\nFor the details of one instance: ${printable(sh`rollcall explain ${instance} ${flagsOf(fleet ? { fleet } : live)}`)}`;
}
