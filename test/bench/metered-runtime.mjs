// Loads one Lambda bundle, hands it the events that its parent sends, and says what each cost.
import { pathToFileURL } from 'node:url';

const TIMEOUT_MS = 120_000;
const loading = import(pathToFileURL(process.argv[2]));

process.on('message', async (event) => {
  const { handler } = await loading;
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  await handler(event, { getRemainingTimeInMillis: () => startedAt + TIMEOUT_MS - performance.now() });
  const { user, system } = process.cpuUsage(cpuBefore);
  process.send({
    wallMs: performance.now() - startedAt,
    cpuMs: (user + system) / 1000,
    peakMb: (process.resourceUsage().maxRSS * 1024) / 1e6,
  });
});
