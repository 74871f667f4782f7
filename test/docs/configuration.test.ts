import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { parseConfigFile } from '../../shared/config/config-file.js';
import { choicesOf, formsOf, jsonSchemaOf } from '../../shared/config/json-schema.js';
import { settingsSchema } from '../../shared/config/settings.js';
import { FULL_SETTINGS } from '../config/full-settings.js';
import { formatted, tableOf, withSections } from './generated-section.js';

const schema = { title: 'Rollcall configuration', ...jsonSchemaOf(settingsSchema) };

const TYPES = { string: 'text', boolean: '`true` or `false`', integer: 'number', number: 'number', object: 'mapping' };

function typeOf(node) {
  const names = formsOf(node).map((form) => {
    if (choicesOf(form).length > 0)
      return choicesOf(form)
        .map((choice) => `\`${choice}\``)
        .join(', ');
    if (form.type === 'array') return `list of ${typeOf(form.items).replace('mapping', 'mappings')}`;
    if (form.maximum === Number.MAX_SAFE_INTEGER) return `${form.minimum} or more`;
    return form.maximum === undefined ? TYPES[form.type] : `${form.minimum} to ${form.maximum}`;
  });
  return names.join(' or ');
}

function rowsOf(node, prefix = '') {
  return formsOf(node).flatMap((form) => {
    if (form.type === 'array') return rowsOf(form.items, prefix.replace(/\.$/, '[].'));
    return Object.entries(form.properties ?? {}).flatMap(([key, value]) => {
      const fallback = typeof value.default === 'object' || value.default === undefined ? '' : `\`${value.default}\``;
      const row = [`\`${prefix}${key}\``, typeOf(value), form.required?.includes(key) ? 'required' : fallback];
      return [[...row, value.description ?? ''], ...rowsOf(value, `${prefix}${key}.`)];
    });
  });
}

it('keeps rollcall.schema.json true', async () => {
  const text = formatted('rollcall.schema.json', JSON.stringify(schema, undefined, 2));
  await expect(text).toMatchFileSnapshot('../../rollcall.schema.json');
});

it('gives editors a schema that takes good settings and refuses a misspelt key', () => {
  const isValid = addFormats(new Ajv()).compile(schema);
  expect(isValid(parse(readFileSync('rollcall.config.example.yaml', 'utf8')))).toBe(true);
  expect(isValid(FULL_SETTINGS)).toBe(true);
  expect(isValid({ alerts: { emails: [] } })).toBe(false);
});

it('keeps the keys of docs/configuration.md true', async () => {
  const keys = tableOf(['Key', 'Takes', 'Default', 'Meaning'], rowsOf(schema));
  await expect(withSections('docs/configuration.md', { keys })).toMatchFileSnapshot('../../docs/configuration.md');
});

it.each(['getting-started', 'accounts', 'configuration', 'operations'])(
  'docs/%s.md shows settings that load',
  (name) => {
    const blocks = [...readFileSync(`docs/${name}.md`, 'utf8').matchAll(/```yaml\n([\s\S]*?)```/g)];
    expect(blocks).not.toHaveLength(0);
    for (const [, block] of blocks) expect(() => parseConfigFile(Buffer.from(block), name)).not.toThrow();
  },
);
