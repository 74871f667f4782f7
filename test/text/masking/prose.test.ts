import { expect, it } from 'vitest';
import { redactProse } from '../../../shared/text/masking/prose.js';

const HONEST = `
waiting for secret: external-secrets is down
Waiting for secret: external-secrets
secret: payments-db-creds was deleted by Argo
missing secret: kube-system/regcred
pull-secret: missing in the new namespace
external-secrets: crashlooping since the upgrade
Token: expired, platform team is renewing it
token: Vault is sealed
rotating the token: JIRA-1234
new credentials: waiting on security
Credentials: Okta outage
expired credentials kubeflow cannot refresh
invalid token errors from karpenter, known issue
with secret prod-db-creds not synced yet
password: rotation in progress, see OPS-4412
The password was rotated and the proxy has the old one
password is being reset by IT
Password reset pending
Registry password: expired
GITHUB_TOKEN: expired yesterday, renewal is on its way
the --token flag was removed in 1.30
Authorization: waiting for the security team to approve
auth: aws-auth migration to access entries
Auth: IRSA is broken here
Bearer token-refresh fails on the proxy
license: NVIDIA renewal pending
api key rotation (Datadog), back at 14:30
Secret: https://wiki.example.com/runbooks/external-secrets
Scaling up: + 3 nodes on Monday
[upgrade --force planned] do not touch
Command: terraform apply is running
Reverting commit 9fceb02d0ae598e95dc970b74767f19372d61af8
https://github.com/acme/infra/commit/9fceb02d0ae598e95dc970b74767f19372d61af8
See https://acme.slack.com/archives/C04AB12CD3E/p1699012345678901
https://acme.pagerduty.com/incidents/Q1X9ZK2M7WB4RT
https://grafana.example.com/d/aB3xK9pQz/nodes?orgId=1&from=1699000000000&var-cluster=checkout
https://docs.google.com/document/d/1aZ9xQ3kLmN7pR2tVw8YbC4dEf6GhJ0sUo5iXyT1qWe/edit
EKS update 3f2b8c1e-7a4d-4e9b-b6c2-1d5e8f0a9c37 is stuck, AWS case 171234567800123
owner:alice@example.com, ask in #platform-oncall
i-0a1b2c3d4e5f67890 on ami-0123456789abcdef0, same as f-3fa9c01b77de
secret: arn:aws:secretsmanager:eu-west-1:111122223333:secret:proxy-AbC123 is not readable
Two  spaces,  "quotes", <b>tags</b> & 100% stay
Warten auf Secret: Zertifikatsverwaltung ist ausgefallen
secret: 更新待ち
secrets-store-csi: 3 pods pending
Password: TBD
the password is managed by Terraform
wrong key in the taint
password: not rotated yet
invalid token: expired at noon
token: node role lacks sts
`;

/** Each secret stands between « and ». */
const WITH_SECRETS = `
Proxy is http://ops:«hunter2»@proxy:3128
login is admin:«Tr0ub4dor»@db
password=«swordfish»
password: «swordfish»
db password: «swordfish» for now
password: «correct horse battery staple»
the password is «swordfish»
Password was changed to «Winter2026!» by ops
password «hunter2» no longer works
secret: «hunter2»
password: «default»
password: «running» for now
password: «ABC-1234»
DB_PASSWORD: «my.secret.io»
password: «open sesame» is the new one
helm --password «ABC-1234» failed
token=«abc»
token: «default»
token: «dragon-fly» until Monday
token: «пароль»
secret: «123» was rotated
secret: "«swordfish»" is wrong
invalid token: «mothotterplum»
invalid token: «mothotterplum» is refused
fails with invalid token «mothotterplum»
waiting for secret: «s3cr3t-Value9» is wrong
secret: «purple-monkey-dishwasher-banjo»
token: «swordfish»
token: «lantern_moth_willow» until Monday
the password for the proxy is «swordfish»
key «619392261513» is invalid
https://fn.example.com/run?code=«letmein»
["--token", "«letmein»"]
invalid token «a8Kd02mZq»
with api key «483920»
client_secret: «my-super-secret»
{"token": "«plainword»"}
export DB_URL=«postgres-inner»
ran kubeadm join --token «abcdef.0123456789abcdef»
helm --password «swordfish» failed
key «AKIAIOSFODNN7EXAMPLE» leaked
uses «wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY»
Authorization: Bearer «open»
Authorization: Basic «b3BzOmh1bnRlcjI=»
Cookie: «session=a1b2c3»
try «ghp_${'a1B2c3D4e5'.repeat(3)}abcdef»
«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl» is refused
https://hooks.slack.com/services/«T0000/B0000/XXXXXXXX»
https://example.com/report?id=7&token=«letmein»
https://hc.example.com/ping/«3f2b8c1e-7a4d-4e9b-b6c2-1d5e8f0a9c37»
Datadog says no to «9fceb02d0ae598e95dc970b74767f193»
token «9fceb02d0ae598e95dc970b74767f19372d61af8»
pasted «xK9#mQ2$vL7!pR4z» by mistake
-----BEGIN RSA PRIVATE KEY----- «MIIEow» -----END RSA PRIVATE KEY-----
`;

const linesOf = (table) => table.trim().split('\n');

it.each(linesOf(HONEST))('keeps: %s', (text) => {
  expect(redactProse(text)).toBe(text);
});

it.each(linesOf(WITH_SECRETS))('masks: %s', (line) => {
  const masked = redactProse(line.replace(/[«»]/g, ''));
  expect(masked).toContain('[redacted]');
  for (const part of /«(.*)»/.exec(line)[1].split(' ')) expect(masked).not.toContain(part);
  expect(redactProse(masked)).toBe(masked);
});

it.each(['password:\nswordfish', 'secret: |\n  one\n  swordfish'])('finds the secret in the lines of %j', (text) => {
  expect(redactProse(text)).toMatch(/^\w+: \[redacted\]$/);
});
