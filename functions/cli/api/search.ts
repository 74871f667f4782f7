import { levelOf } from '../../../shared/api/gaps.js';
import type { SearchResult } from '../../../shared/api/search/answers.js';
import { caveatsOf, headlineOf, readSearch } from '../../../shared/api/search/read-search.js';
import { shortDuration } from '../../../shared/model/time.js';
import { VERDICT_COLOURS } from '../../../shared/terminal/text.js';
import { printable, printableJson } from '../../../shared/text/printable.js';
import { sh } from '../../../shared/text/shell.js';
import { count, listOf } from '../../../shared/text/words.js';
import { type ApiOptions, connectApi } from '../deployment.js';
import { EXIT } from '../exit-codes.js';
import { terminalStyle } from '../terminal.js';
import { findingEntry, type ListEntry, renderEntry } from './finding-lines.js';

export interface SearchOptions extends ApiOptions {
  json?: boolean;
}

/** As `grep` has it. */
const EXIT_NOTHING_FOUND = 1;

type Place = { account: string; accountName?: string; region: string; cluster?: string };

const whereIs = ({ account, accountName = account, region }: Place) => [accountName, region];
const flagsOf = ({ account, region, cluster }: Place) =>
  ['--account', account, '--cluster-region', region].concat(cluster ? ['--cluster', cluster] : []);

/** With the command that tells more. */
function entryOf(result: SearchResult, now: number): [ListEntry, string] {
  switch (result.type) {
    case 'finding': {
      const { finding, episode } = result;
      return [
        findingEntry(finding, now),
        sh`rollcall show ${[finding.id, ...(episode ? ['--episode', String(episode)] : [])]}`,
      ];
    }
    case 'instance': {
      const { launch } = result;
      const details = [...whereIs(launch), `launched ${shortDuration(now - Date.parse(launch.launchedAt))} ago`];
      const entry = { label: 'instance', title: `${launch.cluster} / ${launch.group}`, details, lines: [] };
      return [entry, sh`rollcall explain ${launch.id} --region ${launch.region} --cluster ${launch.cluster}`];
    }
    case 'gap': {
      const { gap } = result;
      const lines = [gap.status === 'open' ? 'Coverage is lost here.' : 'Coverage was lost here, and that has ended.'];
      const entry = { label: 'gap', title: gap.cluster ?? 'All clusters', details: [...whereIs(gap), gap.id], lines };
      return [entry, sh`rollcall coverage ${flagsOf(gap)}`];
    }
    case 'risk': {
      const { risk } = result;
      const [title, details] = [`${risk.cluster} / ${risk.group}`, [...whereIs(risk), risk.verdict, risk.id]];
      const entry = { label: 'risk', colour: VERDICT_COLOURS[risk.verdict], title, details };
      return [{ ...entry, lines: [risk.causes[0]?.summary] }, sh`rollcall risks ${risk.id ?? []}`];
    }
    case 'cluster': {
      const { coverage } = result;
      const details = [...whereIs(coverage), `coverage ${levelOf(coverage)}`];
      return [
        { label: 'cluster', title: coverage.cluster, details, lines: [] },
        sh`rollcall findings ${flagsOf(coverage)}`,
      ];
    }
    case 'account': {
      const { account, accountName, clusters, unreadRegions } = result.account;
      const lines = [unreadRegions.length > 0 && `Its clusters are not known in ${listOf(unreadRegions)}.`];
      const details = [accountName && account, count(clusters, 'cluster')];
      return [
        { label: 'account', title: accountName ?? account, details, lines },
        sh`rollcall coverage --account ${account}`,
      ];
    }
  }
}

export async function search(words: string[], options: SearchOptions): Promise<void> {
  const outcome = await readSearch(await connectApi(options), words.join(' '));
  const { items, notRead } = outcome;
  if (items.length === 0) process.exitCode = notRead.length > 0 ? EXIT.notCovered : EXIT_NOTHING_FOUND;
  if (options.json) return console.log(printableJson(outcome));

  const style = terminalStyle();
  const entries = items.map((result) => {
    const [entry, command] = entryOf(result, Date.now());
    return renderEntry({ ...entry, lines: [...entry.lines, `Matched: ${result.why}`], command }, style);
  });
  console.log([`${printable(headlineOf(outcome))}.`, ...entries].join('\n\n'));
  for (const caveat of caveatsOf(outcome)) console.error(printable(caveat));
}
