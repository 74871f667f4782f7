import { clusterFields } from './cluster-fields.js';
import { at, entriesAt, isTable, listAt, readYaml, textAt } from './documents.js';
import { type Environment, environmentOf, noteProxy, serviceEnvironment } from './environment.js';
import { filesUnder, type Host } from './host.js';
import { readKubeletArgs, unitWords } from './kubelet-args.js';
import { isKnown, UNKNOWN } from './unknown.js';

const API_VERSION = 'node.eks.aws/v1alpha1';
const DROP_INS = /^\/etc\/eks\/nodeadm\.d\/[^/]+\.(ya?ml|json)$/;
const CLUSTER_KEYS = ['name', 'apiServerEndpoint', 'certificateAuthority', 'cidr'];

export const looksLikeNodeConfig = (text: string): boolean =>
  /\bkind["']?: *["']?NodeConfig|\bapiVersion["']?: *["']?node\.eks\.aws/.test(text);

/** What makes nodeadm's decoder refuse a document. It ignores keys that it does not know. */
function shapeProblem(config: unknown): string | undefined {
  if (at(config, 'apiVersion') !== API_VERSION) return `its apiVersion is not ${API_VERSION}`;
  if (at(config, 'kind') !== 'NodeConfig') return 'its kind is not NodeConfig';
  const isText = (value: unknown) => typeof value === 'string' || value instanceof Date;
  const shapes: [path: string, expected: string, fits: (value: unknown) => boolean][] = [
    ...['spec', 'spec.cluster', 'spec.kubelet', 'spec.kubelet.config', 'spec.containerd'].map(
      (path): (typeof shapes)[number] => [path, 'a mapping', isTable],
    ),
    ...[...CLUSTER_KEYS.map((key) => `spec.cluster.${key}`), 'spec.containerd.config'].map(
      (path): (typeof shapes)[number] => [path, 'a string', isText],
    ),
    ['spec.kubelet.flags', 'a list of strings', (v) => Array.isArray(v) && v.every((f) => f === null || isText(f))],
    [
      'spec.featureGates',
      'a mapping to true or false',
      (v) => isTable(v) && Object.values(v).every((on) => typeof on === 'boolean'),
    ],
  ];
  const wrong = shapes.find(([path, , fits]) => {
    const value = at(config, ...path.split('.'));
    return value !== undefined && value !== null && !fits(value);
  });
  return wrong && `${wrong[0]} is not ${wrong[1]}`;
}

/** The texts that nodeadm ends up merging, in order. A file that cannot be seen is `UNKNOWN`. */
function sourcesOf(host: Host): { texts: string[]; fromFile: boolean } {
  const named = host.nodeadmRuns.flatMap((run) => run.sources).filter((source) => !source.startsWith('imds:'));
  const dropIns = filesUnder(host, DROP_INS);
  const files = named.flatMap((source): [string, string][] => {
    const path = source.replace(/^file:\/*/, '/').replace(/\/$/, '');
    const found = [...host.files].filter(([file]) => file === path || file.startsWith(`${path}/`));
    return found.length > 0 ? found : [[path, UNKNOWN]];
  });
  return {
    texts: [...host.nodeConfigs, ...new Map([...dropIns, ...files]).values()],
    fromFile: named.length > 0,
  };
}

/**
 * Merges the NodeConfigs as nodeadm does: later values win, and kubelet flags add up. Returns the environment that
 * they give the kubelet.
 */
export function readNodeConfigs(host: Host): Environment {
  const { texts, fromFile } = sourcesOf(host);
  if (texts.length === 0 && host.nodeadmRuns.length === 0) return new Map();

  const configs: unknown[] = [];
  let allRead = true;
  for (const [i, text] of texts.entries()) {
    const { documents, error } = readYaml(text);
    const problem = error ? `it is not valid YAML (${error})` : shapeProblem(documents[0]);
    const name = texts.length > 1 ? `NodeConfig ${i + 1}` : 'the NodeConfig';
    const stops = [i < host.nodeConfigs.length || !fromFile ? 'nodeadm' : 'cloud-init'] as const;
    const fault = (sure: boolean, what: string, remedy: string) =>
      host.faults.push({ stops: [...stops], sure, problem: `${name} ${what}`, remedy });
    // With a part of the text unseen, what looks broken may be whole.
    if (problem && isKnown(text))
      fault(true, `does not decode: ${problem}`, 'Correct it, and try it with nodeadm config check.');
    if (documents.length > 1)
      fault(false, 'holds several YAML documents, and only the first is read', 'Give each a MIME part of its own.');
    allRead &&= !problem;
    configs.push(...documents);
  }

  const last = (...path: string[]) =>
    configs.map((config) => at(config, 'spec', ...path)).findLast((v) => v || v === false);
  const [name, endpoint, ca, cidr] = CLUSTER_KEYS.map((key) => last('cluster', key)).map((v) =>
    v ? (textAt(v) ?? UNKNOWN) : undefined,
  );
  const flags = configs
    .flatMap((config) => listAt(config, 'spec', 'kubelet', 'flags'))
    .map((flag) => textAt(flag) ?? '');
  const gates = configs.flatMap((config) => entriesAt(config, 'spec', 'kubelet', 'config', 'featureGates'));
  const complete = allRead && !last('hybrid');

  host.bootstraps.push({
    bootstrapper: 'nodeadm',
    conditional: (host.nodeConfigs.length === 0 && host.nodeadmRuns.some((run) => run.conditional)) || undefined,
    fromFile: fromFile || undefined,
    ...clusterFields({ name, endpoint, ca, cidr }, complete ? ['name', 'endpoint', 'ca', 'cidr'] : []),
    describesCluster: false,
    namedBy: last('featureGates', 'InstanceIdNodeName') === true ? 'instance-id' : undefined,
    ...readKubeletArgs([...flags.flatMap(unitWords), ...gates.map(([gate]) => `--feature-gates=${gate}`)]),
  });

  const environment = (...services: string[]) =>
    environmentOf(
      services
        .flatMap((service) =>
          configs.flatMap((config) => entriesAt(config, 'spec', 'instance', 'environment', service)),
        )
        .map(([variable, value]) => [variable, textAt(value) ?? '']),
      'spec.instance.environment',
    );
  noteProxy(
    host,
    'bootstrapper',
    new Map([...environment('default', 'nodeadm'), ...serviceEnvironment(host, 'nodeadm-config')]),
  );
  host.usesProxy ||= configs.some((config) =>
    entriesAt(config, 'spec', 'instance', 'environment').some(([, variables]) =>
      entriesAt(variables).some(([variable, value]) => value && /^https?_proxy$/i.test(variable)),
    ),
  );
  return environment('default', 'kubelet');
}
