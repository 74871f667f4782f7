// Whether, and why, something answers to a search's text, which is in lower case.
import { isInstanceId, isSameNode, mentionsIn, shortNodeName } from '../../model/finding-names.js';
import { traitsOf } from '../../model/kinds.js';
import type { ListedFinding } from '../../model/listed-finding.js';
import type { NameFilters } from '../../model/name-filters.js';
import type { RiskRow } from '../../model/risk-row.js';
import type { FormerName } from '../../store/former-names.js';
import { amiLabel } from '../../text/ami.js';
import { nameInPaste } from '../../text/pasted.js';
import { fitsWildcard, isPattern } from '../../text/wildcard.js';
import type { SearchMatch } from './answers.js';

export const isHostName = (text: string): boolean => /^ip(-\d{1,3}){4}(\.|$)/.test(text);
export const isRecordId = (text: string): boolean => /^[fgr]-[0-9a-f]{12}$/.test(text);

function hasPart(text: string, name?: string): boolean {
  if (name === undefined) return false;
  return isPattern(text) ? fitsWildcard(`*${text}*`, name.toLowerCase(), '?') : name.toLowerCase().includes(text);
}

/** What a mention of it reads: a host's name is noted without its domain. */
const asMention = (text: string) => (isHostName(text) ? shortNodeName(text) : text);

export function placeMatch(text: string, place: NameFilters & { account: string }): SearchMatch | undefined {
  const names = [
    ['cluster', "cluster's name", place.cluster],
    ['account', "account's name", place.accountName],
    ['account', "account's id", place.account],
    ['group', "group's name", place.group],
    ['team', "team's name", place.team],
  ] as const;
  const [matched, what, name] = names.find(([, , name]) => hasPart(text, name)) ?? [];
  return matched && { matched, why: `The ${what} is ${name}.` };
}

export const isAmiMeant = (text: string, id: string, name?: string): boolean =>
  (text.startsWith('ami-') && hasPart(text, id)) || hasPart(text, name);

function amiIn(text: string, { amis = [], amiNames }: Pick<RiskRow, 'amis' | 'amiNames'>): string | undefined {
  const id = amis.find((id) => isAmiMeant(text, id, amiNames?.[id]));
  return id && amiLabel(id, amiNames);
}

const mentioned = (name: string): SearchMatch => ({ matched: 'mention', why: `Its evidence names ${name}.` });

function listedMatch(text: string, finding: ListedFinding): SearchMatch | undefined {
  if (finding.id === text) return { matched: 'id', why: `Its id is ${text}.` };
  if (finding.instances.some(({ id }) => id === text))
    return { matched: 'instance', why: `${text} is one of its instances.` };
  const node = finding.nodes?.find((name) => isSameNode(name, text));
  if (node) return { matched: 'node', why: `${node} is one of its machines.` };
  const ami = amiIn(text, finding);
  return ami ? { matched: 'ami', why: `Its instances were launched from ${ami}.` } : undefined;
}

function formerMatch({ type, name, instance, episode = 0 }: FormerName, finding: ListedFinding): SearchMatch {
  const latest = finding.episode;
  const isListed = finding.instances.some(({ id }) => id === instance?.id);
  const isEarlier = episode < latest;
  const was = {
    instance: `${name} was one of its instances`,
    node: `${name} (${instance?.id}) was one of its machines`,
    ami: `It had instances of ${name}`,
    mention: `Its evidence named ${name}`,
  }[type];
  const since =
    type === 'mention' ? ' The evidence has changed since.' : isListed ? '' : ' It now lists only other instances.';
  return {
    matched: type,
    why: isEarlier ? `${was}, in episode ${episode} of ${latest}.` : `${was}.${since}`,
    episode: isEarlier ? episode : undefined,
    formerInstance: instance,
  };
}

export const isFormerlyNamed = (text: string, { type, name }: FormerName): boolean =>
  type === 'node' ? isSameNode(name, text) : nameInPaste(name) === asMention(text);

/** The closest match: what it has, before what it had, before what it only speaks of, before where it is. */
export function findingMatch(
  text: string,
  finding: ListedFinding,
  former: readonly FormerName[],
): SearchMatch | undefined {
  const own = former.find(({ type }) => type !== 'mention');
  const mention = finding.mentions?.find((name) => nameInPaste(name) === asMention(text));
  return (
    listedMatch(text, finding) ??
    (own && formerMatch(own, finding)) ??
    (finding.earlierInstances.includes(text)
      ? { matched: 'instance', why: `${text} was one of its instances, in an earlier episode.` }
      : undefined) ??
    (mention ? mentioned(mention) : former[0] && formerMatch(former[0], finding)) ??
    placeMatch(text, finding)
  );
}

/** An earlier version wrote its row without Nodes and mentions, so only the whole finding can say that it has none. */
export function mayHideName(text: string, { nodes, kind, instances, instanceCount }: ListedFinding): boolean {
  if (nodes || text.startsWith('ami-')) return false;
  if (instanceCount > instances.length) return true;
  if (instances.length === 0) return false;
  return isHostName(text) || (!isInstanceId(text) && !traitsOf({ kind }).ofLaunches);
}

/** A group that is clear is no risk, so only its id finds it. */
export function riskMatch(text: string, risk: RiskRow): SearchMatch | undefined {
  if (risk.id === text) return { matched: 'id', why: `Its id is ${text}.` };
  if (risk.verdict !== 'will-fail' && risk.verdict !== 'at-risk') return undefined;
  const ami = amiIn(text, risk);
  if (ami) return { matched: 'ami', why: `The group would launch ${ami}.` };
  return mentionsIn(risk.causes).includes(asMention(text)) ? mentioned(text) : placeMatch(text, risk);
}
