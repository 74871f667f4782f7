import { once } from 'node:events';
import { basename } from 'node:path';
import { DEFAULT_STACK_NAME } from '../../../shared/model/names.js';
import { type ApiOptions, connectApi } from '../deployment.js';
import { type Backend, serveDashboard } from './server.js';
import type { Source } from './source.js';
import { newToken } from './token.js';

export interface UiOptions extends ApiOptions {
  port: number;
  fleet?: string;
  sample?: boolean;
  private?: boolean;
}

/** The build puts the page beside the CLI's bundles. */
const ASSETS = new URL('dashboard/', import.meta.url);

async function connect(options: UiOptions): Promise<[Source, Backend]> {
  if (options.sample) {
    const { embedSample } = await import('./embedded.js');
    console.error('Sweeping the synthetic sample fleet…');
    return [{ kind: 'sample', name: 'sample' }, await embedSample(Date.now())];
  }
  if (options.fleet !== undefined) {
    const { loadFleet } = await import('../../../shared/replay/fleet-file.js');
    const { embedFleet } = await import('./embedded.js');
    return [{ kind: 'fleet-file', name: basename(options.fleet) }, await embedFleet(await loadFleet(options.fleet))];
  }
  const api = await connectApi(options);
  // Report missing credentials or permissions here, before the browser opens.
  await api.get('/rules');
  const name = options.apiUrl ? new URL(options.apiUrl).host : (options.stack ?? DEFAULT_STACK_NAME);
  return [
    { kind: 'deployment', name },
    { send: api.send, now: Date.now, stop: async () => {} },
  ];
}

const whoCanUse = ({ kind }: Source) =>
  `Any user of this machine can use it${kind === 'deployment' ? ', with your AWS credentials' : ''}. To require a token, add --private.`;

export async function ui(options: UiOptions): Promise<void> {
  const [source, backend] = await connect(options);
  try {
    const token = options.private ? newToken() : undefined;
    const dashboard = await serveDashboard({ ...backend, source, port: options.port, assets: ASSETS, token });
    const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    console.log(`The dashboard is at ${dashboard.url} (Ctrl+C stops it).`);
    console.error(
      token ? 'Keep this address to yourself. Links that you copy from the page have no token.' : whoCanUse(source),
    );
    await stopped;
    await dashboard.stop();
  } finally {
    await backend.stop();
  }
}
