// Lines of the control plane's logs, as CloudWatch returns them.
import { ACCOUNT, INSTANCE_ID, minutesAgo } from './builders.js';
import { DNS_NAME, NODE_ROLE } from './identity.js';

export function auditLine({
  minutes = 10,
  verb = 'create',
  code = 403,
  message,
  username = `system:node:${DNS_NAME}`,
  session = INSTANCE_ID,
  ...objectRef
} = {}) {
  const record = {
    verb,
    user: { username, extra: { sessionName: [session] } },
    objectRef: { resource: 'nodes', name: DNS_NAME, ...objectRef },
    responseStatus: { code, message },
    annotations: { 'authorization.k8s.io/decision': 'allow' },
  };
  return { logStreamName: 'kube-apiserver-audit-1', timestamp: minutesAgo(minutes), message: JSON.stringify(record) };
}

const authenticatorLine = (fields, minutes = 10, port = 4000) => ({
  logStreamName: 'authenticator-1',
  timestamp: minutesAgo(minutes),
  message: `level=info ${fields} client="127.0.0.1:${port}" method=POST`,
});

export const verifiedLine = (session, minutes, port) =>
  authenticatorLine(
    `msg="STS response" arn="arn:aws:sts::${ACCOUNT}:assumed-role/shop-node/${session}" session=${session}`,
    minutes,
    port,
  );

export const grantedLine = (username, minutes, port) =>
  authenticatorLine(`msg="access granted" arn="${NODE_ROLE}" username="${username}"`, minutes, port);

export const deniedLine = (error, minutes, arn = NODE_ROLE) =>
  authenticatorLine(`msg="access denied" arn="${arn}" error=${JSON.stringify(error)}`, minutes);
