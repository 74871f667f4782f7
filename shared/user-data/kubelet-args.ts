import type { Bootstrap } from '../model/evidence/boot.js';
import { nameOf } from './cluster-fields.js';
import { HOST_NAME, INSTANCE_ID, ifKnown, isKnown } from './unknown.js';

const LABEL_NAME = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;
const LABEL_PREFIX = /^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/;
const TAINT_EFFECT = /:(NoSchedule|PreferNoSchedule|NoExecute)$/;

/** Splits as systemd splits a variable or an `Environment=` line: quotes group, and nothing else is special. */
export const unitWords = (text: string): string[] =>
  (text.match(/(?:"[^"]*"|'[^']*'|[^\s"']+)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));

export function splitPair(text: string): [name: string, value: string | undefined] {
  const equals = text.indexOf('=');
  return equals < 0 ? [text, undefined] : [text.slice(0, equals), text.slice(equals + 1)];
}

/** The values of each `--flag=value` or `--flag value`, in order. */
export function optionsOf(words: readonly string[]): Map<string, string[]> {
  const options = new Map<string, string[]>();
  for (const [i, word] of words.entries()) {
    const [flag, inline] = splitPair(word);
    if (!/^--?[a-z][\w-]*$/i.test(flag)) continue;
    const next = words[i + 1];
    const name = flag.replace(/^--?/, '').replaceAll('_', '-');
    const values = options.get(name) ?? [];
    values.push(inline ?? (next === undefined || next.startsWith('-') ? '' : next));
    options.set(name, values);
  }
  return options;
}

function labelProblem(label: string): string | undefined {
  const [key, value] = splitPair(label);
  if (!isKnown(key)) return undefined;
  if (value === undefined) return `label ${nameOf(key)} has no "="`;
  const [name = '', prefix, ...extra] = key.trim().split('/').reverse();
  if (!LABEL_NAME.test(name) || extra.length > 0 || (prefix !== undefined && !LABEL_PREFIX.test(prefix)))
    return `label ${nameOf(key)} has an invalid key`;
  const text = value.trim();
  return text && isKnown(text) && !LABEL_NAME.test(text) ? `label ${nameOf(key)} has an invalid value` : undefined;
}

const taintProblem = (taint: string): string | undefined =>
  isKnown(taint) && !TAINT_EFFECT.test(taint)
    ? `taint ${nameOf(taint.split(/[=:]/)[0] ?? '')} has no valid effect`
    : undefined;

export function nameOverrideOf(name: string | undefined): Bootstrap['nameOverride'] {
  if (!name) return undefined;
  if (name === HOST_NAME) return { from: 'host-name' };
  if (name === INSTANCE_ID) return { from: 'instance-id' };
  return isKnown(name) ? { from: 'literal', name: nameOf(name) } : { from: 'unknown' };
}

export function readKubeletArgs(words: readonly string[]): Pick<Bootstrap, 'kubelet' | 'nameOverride'> {
  const options = optionsOf(words);
  const items = (flag: string) => (options.get(flag) ?? []).flatMap((list) => list.split(',')).filter(Boolean);
  const keys = (flag: string) =>
    items(flag)
      .map((item) => splitPair(item)[0])
      .filter(isKnown)
      .map(nameOf);
  const last = (flag: string) => {
    const value = ifKnown(options.get(flag)?.at(-1));
    return value && nameOf(value);
  };

  return {
    nameOverride: nameOverrideOf(options.get('hostname-override')?.at(-1)),
    kubelet: {
      flags: [...options.keys()].map(nameOf),
      labels: keys('node-labels'),
      featureGates: keys('feature-gates'),
      invalid: [...items('node-labels').map(labelProblem), ...items('register-with-taints').map(taintProblem)].filter(
        (problem) => problem !== undefined,
      ),
      cloudProvider: last('cloud-provider'),
      containerRuntime: last('container-runtime'),
      registersNode: last('register-node') === 'false' ? false : undefined,
    },
  };
}
