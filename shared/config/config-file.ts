import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isMap, isNode, isSeq, LineCounter, parseDocument } from 'yaml';
import { InputError } from '../model/errors.js';
import { fileProblem } from '../text/file-error.js';
import { ALIAS_FAULTS, type AliasFault, resolveAliases } from '../text/yaml-aliases.js';
import { coerce, foldKey } from './coerce.js';
import { configText } from './config-text.js';
import { formsOf, jsonSchemaOf } from './json-schema.js';
import { parseSettings } from './parse-settings.js';
import { type Settings, settingsSchema } from './settings.js';

/** A file with a similar name is read too. Ignoring it would silently deploy the defaults. */
const FILE_NAME = /^rollcall[._-]config\.(ya?ml|json)(\.txt)?$/i;

const YAML_HINTS: Record<string, string> = {
  MULTIPLE_DOCS: 'a second YAML document begins here. Remove the --- line',
  DUPLICATE_KEY: 'this key is given twice. Keep one',
  TAG_RESOLVE_FAILED: 'a value that begins with ! needs quotes',
  BAD_ALIAS: 'a value that begins with * or & needs quotes',
};

const ALIAS_HINTS: Record<AliasFault['type'], string> = {
  unresolved: `Its anchor must come first, and ${YAML_HINTS.BAD_ALIAS}`,
  cycle: 'A value cannot contain itself',
  'bad-merge': 'Give it a mapping, an alias of one, or a list of those',
  'too-large': 'Aliases of values that hold aliases multiply: use fewer',
  'too-deep': 'Refer to the first anchor, and not each to the one before',
};

/** Where the path is written, or the nearest thing above it that is. */
function offsetOf(node: unknown, [step, ...rest]: PropertyKey[]): number | undefined {
  if (step === undefined) return undefined;
  if (typeof step === 'number') {
    const item = isSeq(node) ? node.items[step] : node;
    return offsetOf(item, rest) ?? (isNode(item) ? item.range?.[0] : undefined);
  }
  const pair = isMap(node) ? node.items.find(({ key }) => foldKey(String(key)) === foldKey(String(step))) : undefined;
  return offsetOf(pair?.value, rest) ?? (isNode(pair?.key) ? pair.key.range?.[0] : undefined);
}

/** The settings in a file's bytes. `file` is only for messages. */
export function parseConfigFile(bytes: Uint8Array, file: string): Settings {
  const lineCounter = new LineCounter();
  const at = (offset?: number) => (offset === undefined ? file : `${file}:${lineCounter.linePos(offset).line}`);
  // The failsafe schema reads every scalar as text, which keeps an account id's leading zeros.
  const document = parseDocument(configText(bytes, file), {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
    lineCounter,
  });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) {
    throw new InputError(`${at(fault.pos[0])}: ${YAML_HINTS[fault.code] ?? `not valid YAML: ${fault.message}`}.`);
  }
  const alias = resolveAliases(document);
  if (alias) throw new InputError(`${at(alias.offset)}: ${ALIAS_FAULTS[alias.type]}. ${ALIAS_HINTS[alias.type]}.`);
  const input = coerce(document.toJS() ?? {}, formsOf(jsonSchemaOf(settingsSchema)));
  return parseSettings(input, (path) => at(offsetOf(document.contents, path)));
}

/** The path of the folder's configuration file, if it has one. */
export function findConfigFile(folder: string): string | undefined {
  const [name, other] = readdirSync(folder).filter((entry) => FILE_NAME.test(entry));
  if (other) throw new InputError(`Both ${name} and ${other} are in ${folder}. Keep one.`);
  return name && join(folder, name);
}

/** The settings in the file, or the defaults without one. */
export function loadSettings(path: string | undefined): Settings {
  if (path === undefined) return parseSettings({}, () => 'The defaults');
  let bytes: Uint8Array;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new InputError(`Cannot read the configuration ${JSON.stringify(path)}: ${fileProblem(error)}.`, {
      cause: error,
    });
  }
  return parseConfigFile(bytes, basename(path));
}
