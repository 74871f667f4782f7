import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';

/**
 * What each folder of shared/ may import beside `model` and `text`; `type:` allows types alone. A folder may name only
 * those above it, so there can be no cycle.
 */
const MAY_IMPORT = {
  text: '',
  model: '',
  config: '',
  'analysis/iam-policy': '',
  'analysis/user-data': '',
  'analysis/console': '',
  'analysis/comparison': '',
  'analysis/journal': 'analysis/console',
  'analysis/network': 'analysis/iam-policy analysis/console',
  'roll-call': 'type:config',
  launches: 'roll-call',
  rollouts: 'launches analysis/comparison',
  onboarding: 'analysis/iam-policy',
  aws: 'analysis/iam-policy analysis/user-data analysis/console',
  kubernetes: 'aws config analysis/user-data',
  store: 'launches aws',
  evidence: 'aws kubernetes type:config analysis/user-data analysis/console analysis/network',
  rules: 'type:evidence roll-call analysis/iam-policy analysis/user-data analysis/console analysis/network',
  diagnosis: 'type:aws evidence roll-call rules analysis/console analysis/network analysis/comparison',
  findings: 'roll-call diagnosis onboarding',
  dispatch: 'aws store config',
  'audit/inventory': 'aws kubernetes roll-call',
  audit:
    'analysis/iam-policy aws type:kubernetes store config audit/inventory roll-call launches evidence rules diagnosis findings onboarding dispatch',
  preflight:
    'analysis/user-data aws kubernetes type:config roll-call evidence rules diagnosis findings onboarding audit/inventory audit',
  risks: 'aws store config roll-call findings audit preflight',
  alerts: 'config',
  'alerts/messages': 'config alerts roll-call',
  'alerts/destinations': 'config alerts alerts/messages',
  'alerts/notify': 'aws store config alerts alerts/messages',
  'alerts/deliver': 'aws store config alerts/destinations',
  api: 'roll-call launches rollouts store config alerts rules',
  terminal: 'launches rollouts type:roll-call',
  doctor:
    'analysis/iam-policy aws kubernetes store config onboarding findings dispatch audit alerts/messages alerts/destinations alerts/notify alerts/deliver',
  replay: 'analysis/iam-policy aws kubernetes config analysis/user-data analysis/console',
  infra: 'config api kubernetes onboarding store alerts/destinations',
};
/** No I/O and no clock, in these or in anything that they run. */
const PURE =
  /^(text|model|analysis\/.*|roll-call|launches|rollouts|onboarding|rules|findings|terminal|alerts(\/messages)?)$/;
const ADAPTERS = ['aws', 'kubernetes', 'store', 'replay'];
/** Node's modules that compute, and touch nothing. */
const HARMLESS = /^node:(crypto|util|zlib|buffer|url|path)$/;

const FOLDERS = Object.keys(MAY_IMPORT);

function folderOf(path) {
  const [root, first, second] = path.split('/');
  if (root !== 'shared') return root;
  return FOLDERS.includes(`${first}/${second}`) ? `${first}/${second}` : first;
}

function sourceOf(path, text = readFileSync(path, 'utf8')) {
  const statements = text.matchAll(/(?:^(?:import|export)\b( type)?[^;']*?from |^import |\bimport\()'([^']+)'/gm);
  const imports = [...statements].map(([, typeOnly, name]) => {
    const isOurs = name.startsWith('.');
    return { typeOnly, isOurs, name: isOurs ? join(dirname(path), name).replace(/\.js$/, '.ts') : name };
  });
  return { path, folder: folderOf(path), text, imports };
}

const sources = ['functions', 'infra', 'shared']
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => sourceOf(path));
const byPath = new Map(sources.map((source) => [source.path, source]));

/** Entry points may use anything but the CDK code. */
function isAllowed(from, to, typeOnly) {
  if (from === 'functions') return to !== 'infra';
  const allowed = [from, ...(from === 'text' ? [] : ['text', 'model']), ...(MAY_IMPORT[from]?.split(' ') ?? [])];
  return allowed.includes(to) || (Boolean(typeOnly) && allowed.includes(`type:${to}`));
}

const forbiddenIn = ({ path, folder, imports }) =>
  imports
    .filter(({ isOurs, name, typeOnly }) => isOurs && !isAllowed(folder, folderOf(name), typeOnly))
    .map(({ name }) => `${path} imports ${name}`);

/** The files and packages that are loaded with these, which leaves out what is imported for its types. */
function loadedWith(paths) {
  const loaded = new Set(paths);
  for (const path of loaded)
    for (const { name, typeOnly } of byPath.get(path)?.imports ?? []) if (!typeOnly) loaded.add(name);
  return [...loaded];
}

const importersOf = (pattern) =>
  new Set(sources.filter(({ imports }) => imports.some(({ name }) => pattern.test(name))).map(({ folder }) => folder));

describe('the list of what each folder may import', () => {
  it('names every folder, and no other', () => {
    expect(new Set(sources.map(({ folder }) => folder))).toEqual(new Set([...FOLDERS, 'functions']));
  });

  it('allows no cycle', () => {
    const backwards = FOLDERS.flatMap((folder, at) =>
      (MAY_IMPORT[folder].match(/[\w/-]+(?= |$)/g) ?? [])
        .filter((other) => !FOLDERS.slice(0, at).includes(other))
        .map((other) => `${folder} names ${other}`),
    );
    expect(backwards).toEqual([]);
  });

  it('is kept', () => {
    expect(sources.flatMap(forbiddenIn)).toEqual([]);
  });

  it.each([
    ["import { httpsGet } from '../../kubernetes/https-get.js';", 1],
    ["const { httpsGet } = await import('../../kubernetes/https-get.js');", 1],
    ["export * from '../../audit/scan.js';", 1],
    ["import { openEvidence } from '../../evidence/gather.js';", 1],
    ["import type { Evidence } from '../../evidence/evidence.js';", 0],
  ])('in a rule, finds %j wrong %i times', (line, times) => {
    expect(forbiddenIn(sourceOf('shared/rules/auth/new.ts', line))).toHaveLength(times);
  });
});

describe('the source', () => {
  it('judges without I/O or a clock', () => {
    const loaded = loadedWith(sources.filter(({ folder }) => PURE.test(folder)).map(({ path }) => path));
    const isImpure = (name) =>
      (name.startsWith('node:') && !HARMLESS.test(name)) ||
      ADAPTERS.includes(byPath.get(name)?.folder) ||
      /Date\.now\(|new Date\(\)|Math\.random|process\.env|\bfetch\(/.test(byPath.get(name)?.text ?? '');
    expect(loaded.filter(isImpure)).toEqual([]);
  });

  it('imports an AWS SDK only in adapters', () => {
    expect(importersOf(/^@(aws-sdk|smithy)\//)).toEqual(new Set(ADAPTERS));
  });

  it('imports CDK only in infra/', () => {
    expect(importersOf(/^(aws-cdk-lib|constructs)/)).toEqual(new Set(['infra']));
  });

  it('keeps the replay and the embedded table out of every Lambda', () => {
    const loaded = loadedWith([...byPath.keys()].filter((path) => /^functions\/(?!cli\/)[^/]+\/index\.ts$/.test(path)));
    expect(loaded).toContain('shared/rules/registry.ts');
    expect(loaded.filter((name) => /^(shared\/replay\/|dynalite$)/.test(name))).toEqual([]);
  });

  it('gives no two exported types one name', () => {
    const names = sources.flatMap(({ text }) => text.match(/(?<=^export (?:interface|type|class) )\w+/gm) ?? []);
    expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
  });
});
