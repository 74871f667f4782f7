import type { FindingDetail } from '../../../shared/api/answers.js';
import type { ApiClient } from '../../../shared/api/client.js';
import { readCoverage } from '../../../shared/api/gaps.js';
import { lastSeenNotice } from '../../../shared/api/last-seen.js';
import { caveatsOf, readSearch } from '../../../shared/api/search/read-search.js';
import { InputError } from '../../../shared/model/errors.js';
import { RESOLUTION_TEXTS } from '../../../shared/model/finding.js';
import { isInstanceId } from '../../../shared/model/finding-names.js';
import { renderFinding } from '../../../shared/terminal/finding.js';
import { findingMarkdown } from '../../../shared/terminal/finding-markdown.js';
import { field, hanging, prose, type Style, wrap } from '../../../shared/terminal/text.js';
import { markdownBlocks, markdownList, markdownSection } from '../../../shared/text/markdown.js';
import { allPrintable, printable, printableJson } from '../../../shared/text/printable.js';
import { listOf } from '../../../shared/text/words.js';
import { type ApiOptions, connectApi } from '../deployment.js';
import { terminalStyle } from '../terminal.js';
import { findingsOfMachine, readMatchedEpisode } from './finding-of.js';

export interface ShowOptions extends ApiOptions {
  episode?: number;
  format?: 'text' | 'json' | 'markdown';
}

const silenceText = ({ silencedBy: silence }: FindingDetail) =>
  silence && `Until ${silence.expiresAt} (${silence.id}), by ${silence.author}: ${silence.reason}`;

const episodeText = ({ episode, rule = 'cause unknown', resolution }: FindingDetail['episodes'][number]) =>
  `${rule}${resolution ? `; ${RESOLUTION_TEXTS[resolution]}` : ''} (--episode ${episode})`;

function markdownOf(finding: FindingDetail, notice?: string): string {
  const { episode, latestEpisode, episodes } = finding;
  return markdownBlocks(
    findingMarkdown(finding, [
      ['Episode', latestEpisode > 1 && `${episode} of ${latestEpisode}`],
      ['Silenced', silenceText(finding)],
      ['Note', notice],
    ]),
    markdownSection('Earlier episodes', markdownList(episodes.map((one) => `${one.openedAt} ${episodeText(one)}`))),
  );
}

/** What a deployment knows beyond the finding itself. */
function recordLines(finding: FindingDetail, style: Style): string[][] {
  const { history, episodes } = finding;
  const dated = (at: string, text: string) => hanging(`${at}  `, text, style, style.colors.dim);
  const events = history.flatMap(({ at, event, text }) => dated(at, `${event}: ${text}`));
  const earlier = episodes.flatMap((one) => dated(one.openedAt, episodeText(one)));
  return [
    field('Silenced', prose(silenceText(finding), style), style),
    field('History', events, style),
    field('Earlier', earlier, style),
  ];
}

const OTHER_COMMANDS: Record<string, string> = { 'r-': 'risks', 'g-': 'search' };

/** By its id, or by that of an instance that it has, had or names. */
async function readFinding(api: ApiClient, id: string, episode?: number) {
  const other = OTHER_COMMANDS[id.slice(0, 2)];
  if (other) throw new InputError(`${id} is not a finding's id. Run: rollcall ${other} ${id}`);
  if (!isInstanceId(id)) return { finding: await api.get<FindingDetail>(`/findings/${id}`, { episode }) };
  const outcome = await readSearch(api, id);
  const [result, ...others] = new Set([
    ...findingsOfMachine(outcome),
    ...outcome.items.filter((one) => one.type === 'finding'),
  ]);
  if (!result)
    throw new InputError([`No finding was found for ${id}.`, ...caveatsOf({ ...outcome, items: [] })].join(' '));
  const also = others.length > 0 ? ` See also ${listOf(others.map(({ finding }) => finding.id))}.` : '';
  console.error(printable(`Finding ${result.finding.id}: ${result.why}${also}`));
  return readMatchedEpisode(api, { ...result, episode: episode ?? result.episode }, id);
}

async function readNotice(api: ApiClient, finding: FindingDetail): Promise<string | undefined> {
  const { status, account, region, cluster } = finding;
  if (status !== 'open') return undefined;
  return lastSeenNotice(finding, await readCoverage(api, { account, region, cluster }).catch(() => undefined));
}

export async function show(id: string, options: ShowOptions): Promise<void> {
  const api = await connectApi(options);
  const read: { finding: FindingDetail; instance?: string } = await readFinding(api, id, options.episode);
  const { finding: answer, instance } = read;
  if (options.format === 'json') return console.log(printableJson(answer));
  const notice = await readNotice(api, answer);
  if (options.format === 'markdown') return console.log(markdownOf(answer, notice));

  const finding = allPrintable(answer);
  const { episode, latestEpisode } = finding;
  const style = terminalStyle();
  const sections = [
    episode < latestEpisode ? `This is episode ${episode} of ${latestEpisode}.` : '',
    notice && style.colors.yellow(wrap(notice, style.width).join('\n')),
    renderFinding(finding, { ...style, now: Date.now(), instance }),
    ...recordLines(finding, style).map((lines) => lines.join('\n')),
  ];
  console.log(sections.filter(Boolean).join('\n\n'));
}
