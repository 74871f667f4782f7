import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { expect, it } from 'vitest';
import { openApiDocument } from '../../shared/api/openapi.js';

const biome = createRequire(import.meta.url).resolve('@biomejs/biome/bin/biome');

it('keeps docs/openapi.json true', async () => {
  // Formatted as the linter wants it.
  const text = execFileSync(process.execPath, [biome, 'format', '--stdin-file-path=docs/openapi.json'], {
    input: JSON.stringify(openApiDocument(), undefined, 2),
    encoding: 'utf8',
  });
  await expect(text).toMatchFileSnapshot('../../docs/openapi.json');
});
