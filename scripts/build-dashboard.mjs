import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const page = fileURLToPath(new URL('../functions/cli/dashboard/page/', import.meta.url));

/** Bundles the page that `rollcall ui` serves: index.html, app.js, app.css and icon.svg. */
export async function buildDashboard(outdir) {
  await build({
    entryPoints: [
      { in: `${page}index.html`, out: 'index' },
      { in: `${page}icon.svg`, out: 'icon' },
      { in: `${page}main.tsx`, out: 'app' },
      { in: `${page}styles/index.css`, out: 'app' },
    ],
    outdir,
    loader: { '.html': 'copy', '.svg': 'copy' },
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    logLevel: 'warning',
  });
}
