import { Agent } from 'node:https';
import { fromNodeProviderChain } from '@aws-sdk/credential-providers';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { systemClock } from '../sweep/system-clock.js';
import type { AwsEnvironment } from './session.js';

// The SDK waits for ever by default.
const TIMEOUTS = { connectionTimeout: 5_000, socketTimeout: 30_000 };
const MAX_ATTEMPTS = 4;

type Request = Parameters<NodeHttpHandler['handle']>;

/** Chooses the way out for each request, since `NO_PROXY` can exempt some hosts and not others. */
class ProxyAwareHandler extends NodeHttpHandler {
  readonly #proxied = new Map<string, NodeHttpHandler>();

  override handle(...[request, options]: Request): ReturnType<NodeHttpHandler['handle']> {
    const proxy = getProxyForUrl(`${request.protocol}//${request.hostname}${request.port ? `:${request.port}` : ''}`);
    if (!proxy) return super.handle(request, options);
    let handler = this.#proxied.get(proxy);
    if (!handler) {
      const agent = new HttpsProxyAgent(proxy, { keepAlive: true });
      handler = new NodeHttpHandler({ ...TIMEOUTS, httpAgent: agent, httpsAgent: agent });
      this.#proxied.set(proxy, handler);
    }
    return handler.handle(request, options);
  }
}

/** AWS over the network, with the default credential chain or one profile. Honours `HTTPS_PROXY` and `NO_PROXY`. */
export function liveAws(profile?: string): AwsEnvironment {
  const requestHandler = new ProxyAwareHandler({ ...TIMEOUTS, httpsAgent: new Agent({ keepAlive: true }) });
  return {
    clock: systemClock,
    credentials: fromNodeProviderChain({ profile, clientConfig: { requestHandler } }),
    configure: () => ({ requestHandler, maxAttempts: MAX_ATTEMPTS, ...(profile && { profile }) }),
  };
}
