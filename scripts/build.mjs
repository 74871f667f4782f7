// Bundles each folder of functions/ that has an index.ts into dist/<name>/index.mjs. Arguments name the ones to build.
import { existsSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const asked = process.argv.slice(2);
const names = readdirSync(`${root}functions`).filter(
  (name) => existsSync(`${root}functions/${name}/index.ts`) && (asked.length === 0 || asked.includes(name)),
);

await Promise.all(
  names.map((name) =>
    build({
      absWorkingDir: root,
      entryPoints: [`functions/${name}/index.ts`],
      outdir: `dist/${name}`,
      outExtension: { '.js': '.mjs' },
      bundle: true,
      // The CLI loads only the command that it runs.
      splitting: name === 'cli',
      platform: 'node',
      format: 'esm',
      target: 'node20.19',
      external: ['dynalite'],
      // Without these two the AWS SDK fails on load, or doubles in size.
      mainFields: ['module', 'main'],
      banner: {
        js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
      },
      logLevel: 'warning',
    }),
  ),
);
