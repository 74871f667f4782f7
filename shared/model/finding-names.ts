import { nameInPaste } from '../text/pasted.js';
import type { Finding, FindingInstance } from './finding.js';
import { amisOf } from './listed-finding.js';

/** A name that leads to a finding. A `mention` is in its text only, such as the id of a machine that it compares with. */
export interface FindingName {
  type: 'instance' | 'node' | 'ami' | 'mention';
  name: string;
  /** Of an `instance` or a `node`. */
  instance?: FindingInstance;
}

/** Instance ids, AMI ids, and the names that EC2 gives to hosts. */
const MACHINE_NAMES = /\b(?:(?:i|ami)-[0-9a-f]{8,17}|ip(?:-\d{1,3}){4})\b/g;

export const isInstanceId = (text: string): boolean => /^i-[0-9a-f]+$/.test(text);

export const shortNodeName = (name: string): string => name.toLowerCase().replace(/\..*/, '');

/** In any letter case, and either may lack its domain. */
export function isSameNode(a: string, b: string): boolean {
  const [one, other] = [a.toLowerCase(), b.toLowerCase()];
  return one === other || one === shortNodeName(other) || other === shortNodeName(one);
}

/** Its Node's name or, while it runs without one, the host name that its logs carry. */
export const machineNameOf = ({ node, state, privateIp }: FindingInstance): string | undefined =>
  node ?? (state === 'running' && privateIp ? `ip-${privateIp.replaceAll('.', '-')}` : undefined);

/** In any text of the value, however deep. */
export function mentionsIn(value: unknown): string[] {
  if (typeof value === 'string') return [...new Set(value.match(MACHINE_NAMES))];
  return value && typeof value === 'object' ? [...new Set(Object.values(value).flatMap(mentionsIn))] : [];
}

/** What a name is filed under. */
export const nameKeyOf = ({ type, name }: Pick<FindingName, 'type' | 'name'>): string =>
  type === 'instance' ? name : type === 'node' ? shortNodeName(name) : nameInPaste(name);

/** Every name of a machine or an AMI that an alert or a page can take from this finding. */
function namesIn(finding: Finding): FindingName[] {
  const { instances, amiNames = {}, causes, nextStep, boots, timeline, changes } = finding;
  const own = [
    ...instances.flatMap((instance): FindingName[] => {
      const name = machineNameOf(instance);
      return [
        { type: 'instance', name: instance.id, instance },
        ...(name ? [{ type: 'node' as const, name, instance }] : []),
      ];
    }),
    ...amisOf(finding)
      .flatMap((id) => [id, amiNames[id] ?? []].flat())
      .map((name): FindingName => ({ type: 'ami', name })),
  ];
  const keys = new Set(own.map(nameKeyOf));
  const mentions = mentionsIn([causes, nextStep, boots, timeline, changes.differences, changes.events])
    .filter((name) => !keys.has(name))
    .flatMap((name) => [name, amiNames[name] ?? []].flat());
  return [...own, ...mentions.map((name): FindingName => ({ type: 'mention', name }))];
}

/** The names of `before` that `after` no longer has. */
export function namesLost(before: Finding, after: Finding): FindingName[] {
  const kept = new Set(namesIn(after).flatMap((one) => [`${one.type} ${nameKeyOf(one)}`, `mention ${nameKeyOf(one)}`]));
  return namesIn(before).filter((one) => !kept.has(`${one.type} ${nameKeyOf(one)}`));
}

/** What a list's row holds of the names, beside the ids of its instances and its AMIs. */
export function rowNamesOf(finding: Finding): { nodes: string[]; mentions: string[] } {
  const names = namesIn(finding);
  const ofType = (wanted: FindingName['type']) => names.flatMap(({ type, name }) => (type === wanted ? name : []));
  return { nodes: ofType('node'), mentions: ofType('mention') };
}
