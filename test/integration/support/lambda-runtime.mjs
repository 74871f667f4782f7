// Stands in for Lambda's runtime: loads one bundle and hands it the events that its parent sends.
import { randomUUID } from 'node:crypto';
import { pathToFileURL } from 'node:url';

const realNow = Date.now;
let aheadMs = 0;
Date.now = () => realNow() + aheadMs;

const loading = import(pathToFileURL(process.argv[2]));

process.on('message', async ({ id, event, timeoutSeconds, functionName, ...clock }) => {
  ({ aheadMs } = clock);
  const endsAt = realNow() + timeoutSeconds * 1000;
  const context = { functionName, awsRequestId: randomUUID(), getRemainingTimeInMillis: () => endsAt - realNow() };
  try {
    const bundle = await loading;
    const result = await (bundle.handler ?? bundle.default.handler)(event, context);
    process.send({ id, result: result ?? null });
  } catch (error) {
    process.send({ id, error: { errorType: error.name, errorMessage: error.message, trace: error.stack.split('\n') } });
  }
});
