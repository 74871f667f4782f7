// Loads one Lambda bundle, hands it the events that its parent sends, and says what each cost.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const TIMEOUT_MS = 120_000;
const loading = import(pathToFileURL(process.argv[2]));

// `resourceUsage().maxRSS` would start from the size of the parent, which holds the whole fleet.
const peakMb = () => (/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1] * 1024) / 1e6;

process.on('message', async (event) => {
  const { handler } = await loading;
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  await handler(event, { getRemainingTimeInMillis: () => startedAt + TIMEOUT_MS - performance.now() });
  const { user, system } = process.cpuUsage(cpuBefore);
  process.send({
    wallMs: performance.now() - startedAt,
    cpuMs: (user + system) / 1000,
    peakMb: peakMb(),
  });
});
