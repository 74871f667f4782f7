import type { Bootstrap } from '../../model/boot.js';
import { nameOf } from './cluster-fields.js';
import { booleanOf, parseKubeletFlags } from './kubelet-command-line.js';
import { type KubeletSettings, settingProblems, settingsOfFlags } from './kubelet-settings.js';
import { type KubeletTaint, readConfigTaints, readLabels, taintListProblems } from './labels-and-taints.js';
import { HOST_NAME, INSTANCE_ID, ifKnown, isKnown } from './unknown.js';

export type KubeletReading = Pick<Bootstrap, 'kubelet' | 'nameOverride'>;

/** What the kubelet's config file sets. Flags win over it. */
export interface KubeletConfig {
  /** A value is `undefined` where it is not known. */
  featureGates?: ReadonlyMap<string, boolean | undefined>;
  taints?: KubeletTaint[];
  registerNode?: boolean;
  settings?: KubeletSettings;
  invalid?: string[];
}

/** Splits as systemd splits a variable or an `Environment=` line: quotes group, and nothing else is special. */
export const unitWords = (text: string): string[] =>
  (text.match(/(?:"[^"]*"?|'[^']*'?|[^\s"']+)+/g) ?? []).map((word) => word.replace(/"([^"]*)"?|'([^']*)'?/g, '$1$2'));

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

function nameOverrideOf(name: string | undefined): Bootstrap['nameOverride'] {
  if (!name) return undefined;
  if (name === HOST_NAME) return { from: 'host-name' };
  if (name === INSTANCE_ID) return { from: 'instance-id' };
  return isKnown(name) ? { from: 'literal', name: nameOf(name) } : { from: 'unknown' };
}

function readGates(items: readonly string[], fromConfig: KubeletConfig['featureGates']) {
  const settings = new Map(fromConfig);
  const invalid: string[] = [];
  for (const [name, value] of items.map(splitPair)) {
    const on = booleanOf(value?.trim());
    if (on === undefined && isKnown(`${name}${value}`))
      invalid.push('an item of --feature-gates is not NAME=true or NAME=false');
    else settings.set(name.trim(), on);
  }
  const known = [...settings.keys()].filter(isKnown);
  const names = known.filter((name) => /^[\w.-]+$/.test(name));
  if (names.length < known.length)
    invalid.push('the name of a feature gate is empty, or has spaces or punctuation in it');
  const setTo = (value: boolean) => ifAny(names.filter((name) => settings.get(name) === value).map(nameOf));
  return { featureGates: names.map(nameOf), gatesOn: setTo(true), gatesOff: setTo(false), invalid };
}

const ifAny = (items: string[]): string[] | undefined => (items.length > 0 ? items : undefined);

/** `words` are the end of the kubelet's command line. */
export function readKubeletArgs(words: readonly string[], config: KubeletConfig = {}): KubeletReading {
  const { values, invalid } = parseKubeletFlags(words);
  const last = (flag: string) => values.get(flag)?.at(-1);
  const items = (flag: string) => (values.get(flag) ?? []).flatMap((list) => list.split(',')).filter(Boolean);
  // Neither flag has any use for a value that is not one of a few plain words.
  const choice = (flag: string) => /^(aws|external|docker|remote|)$/.exec(ifKnown(last(flag)) ?? '?')?.[0];

  const labels = readLabels(items('node-labels').map(splitPair));
  const gates = readGates(items('feature-gates'), config.featureGates);
  // Each use of the flag is checked, and replaces the taints before it, the config file's included.
  const taintLists = values.get('register-with-taints');
  const taints = taintLists
    ? { invalid: taintLists.flatMap(taintListProblems), invalidNode: [] }
    : readConfigTaints(config.taints ?? []);
  const registers = values.has('register-node') ? booleanOf(last('register-node')) : config.registerNode;
  // What could not be worked out may hold any flag.
  const isWhole = words.every((word) => isKnown(word.split('=')[0] ?? ''));
  const refused = isWhole ? settingProblems({ ...config.settings, ...settingsOfFlags(values) }) : [];
  const problems = [invalid, labels.invalid, taints.invalid, gates.invalid, config.invalid ?? [], refused];

  return {
    nameOverride: nameOverrideOf(last('hostname-override')),
    kubelet: {
      flags: [...values.keys()].map(nameOf),
      labels: labels.keys,
      ...gates,
      invalid: [...new Set(problems.flat())],
      invalidNode: taints.invalid.length > 0 ? undefined : ifAny(taints.invalidNode),
      cloudProvider: choice('cloud-provider'),
      containerRuntime: choice('container-runtime'),
      registersNode: registers === false ? false : undefined,
    },
  };
}
