// moto stores functions and never runs them. Here each runs in a process of its own, under its own role.
import { fileURLToPath } from 'node:url';
import { GetFunctionConfigurationCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { jsonAnswer, jsonRefusal } from './aws-front.js';
import { spawnOwned } from './processes.js';
import { keysAsEnv } from './testbed.js';

const RUNTIME = fileURLToPath(new URL('lambda-runtime.mjs', import.meta.url));

/** Answers Lambda's Invoke for the functions that are added to it. `clock.aheadMs` moves their time on. */
export function aLambdaService(testbed) {
  const functions = new Map();
  const clock = { aheadMs: 0 };

  testbed.aws.use(async (call, next) => {
    const name = /\/functions\/([^/]+)\/invocations/.exec(call.path)?.[1];
    if (call.service !== 'lambda' || !name) return next(call);
    const target = functions.get(`${call.caller.account}/${decodeURIComponent(name)}`);
    if (!target) return jsonRefusal(404, 'ResourceNotFoundException', `Function not found: ${name}`);
    const { result, error } = await target.handle(JSON.parse(call.body));
    return error ? jsonAnswer(error, 200, { 'x-amz-function-error': 'Unhandled' }) : jsonAnswer(result);
  });

  /** Runs `file` with the environment, role and timeout that were deployed for the function. */
  async function add(account, functionName, file, extraEnv = {}) {
    const deployed = await account.send(
      LambdaClient,
      new GetFunctionConfigurationCommand({ FunctionName: functionName }),
    );
    const env = {
      ...testbed.baseEnv,
      ...keysAsEnv(await testbed.assume(deployed.Role, 'function')),
      ...deployed.Environment?.Variables,
      AWS_LAMBDA_FUNCTION_NAME: functionName,
      ...extraEnv,
    };
    const stdio = ['ignore', 'pipe', 'pipe', 'ipc'];
    const { child } = await testbed.lifetime.keep(spawnOwned(process.execPath, [RUNTIME, file], { env, stdio }));
    const waiting = [];
    let log = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        log += chunk;
      });
    }
    child.on('message', ({ id, ...outcome }) => waiting[id](outcome));
    child.on('close', () => {
      for (const settle of waiting) settle({ error: { errorMessage: 'The runtime exited.', trace: [] } });
    });
    const handle = (event) =>
      new Promise((settle) => {
        child.send({ id: waiting.push(settle) - 1, event, functionName, timeoutSeconds: deployed.Timeout, ...clock });
      });
    const running = {
      handle,
      log: () => log,
      /** Its result. Throws when it fails. */
      async invoke(event = {}) {
        const { result, error } = await handle(event);
        if (error)
          throw new Error(
            `${functionName} failed: ${error.trace.join('\n') || error.errorMessage}\n${log.slice(-3000)}`,
          );
        return result;
      },
    };
    functions.set(`${account.id}/${functionName}`, running);
    return running;
  }

  return { add, clock };
}
