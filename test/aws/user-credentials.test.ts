import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { connectApi } from '../../functions/cli/deployment.js';
import { oneLookSource } from '../../functions/cli/rollouts/one-look.js';
import { HOUR_MS, iso } from '../../shared/model/time.js';
import { keysOf, useAwsFiles } from '../support/aws-files.js';
import { startGateway } from '../support/gateway.js';
import { listen } from '../support/loopback.js';

let write: ReturnType<typeof useAwsFiles>;
let gateway: Awaited<ReturnType<typeof startGateway>>;
const served = vi.fn(() => ({ status: 200, contentType: 'application/json', body: '{"ok":true}' }));

const inAnHour = () => Date.now() + HOUR_MS;
const keyOf = ({ headers }) => /Credential=(\w+)/.exec(headers.authorization)[1];

async function serveAws(answer) {
  const aws = await listen(createServer(answer));
  onTestFinished(aws.stop);
  vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${aws.port}`);
}

beforeEach(async () => {
  served.mockClear();
  write = useAwsFiles();
  gateway = await startGateway(served, 'old');
  onTestFinished(gateway.stop);
  onTestFinished(() => void vi.useRealTimers());
  // The SSO portal and STS, which give keys named after the token or the key that asked.
  await serveAws((request, response) => {
    const token = request.headers['x-amz-sso_bearer_token'];
    const key = token ?? keyOf(request);
    response.end(
      token
        ? JSON.stringify({
            roleCredentials: { accessKeyId: key, secretAccessKey: key, sessionToken: 't', expiration: inAnHour() },
          })
        : `<R><AssumeRoleResult><Credentials><AccessKeyId>${key}</AccessKeyId><SecretAccessKey>${key}</SecretAccessKey><SessionToken>t</SessionToken><Expiration>${iso(inAnHour())}</Expiration></Credentials></AssumeRoleResult></R>`,
    );
  });
});

function viaProcess(key) {
  const output = { Version: 1, AccessKeyId: key, SecretAccessKey: key, Expiration: iso(inAnHour()) };
  const path = write('output.json', JSON.stringify(output));
  write('config', `[profile ops]\ncredential_process = tee -a ${path}.log < ${path}\n`);
  return () => readFileSync(`${path}.log`, 'utf8').match(/Version/g).length;
}

function viaSso(accessToken) {
  write(
    'config',
    '[profile ops]\nsso_session = work\nsso_account_id = 111122223333\nsso_role_name = OnCall\n' +
      '[sso-session work]\nsso_region = eu-west-1\nsso_start_url = https://sso.example.com/start\n',
  );
  const name = createHash('sha1').update('work').digest('hex');
  write(`sso/cache/${name}.json`, JSON.stringify({ accessToken, expiresAt: iso(inAnHour()) }));
}

function viaRole(key) {
  write(
    'config',
    '[profile ops]\nrole_arn = arn:aws:iam::111122223333:role/OnCall\nsource_profile = me\nregion = eu-west-1\n',
  );
  write('credentials', keysOf('me', key));
}

const SOURCES = [
  ['the credentials file', 'ops', (key) => write('credentials', keysOf('ops', key))],
  ['the default profile', undefined, (key) => write('credentials', keysOf('default', key))],
  ['the config file', 'ops', (key) => write('config', keysOf('profile ops', key))],
  ['a credential_process', 'ops', viaProcess],
  ['the SSO cache', 'ops', viaSso],
  ["a role's source profile", 'ops', viaRole],
];

it.each(SOURCES)('takes renewed credentials from %s, after a refusal and after expiry', async (_, profile, signIn) => {
  signIn('old');
  const api = await connectApi({ apiUrl: gateway.url, profile });
  await api.get('/rules');

  gateway.secret = 'second';
  await expect(api.get('/rules')).rejects.toThrow('refused your credentials');
  signIn('second');
  await api.post('/sweeps', {});

  vi.setSystemTime(Date.now() + 2 * HOUR_MS);
  gateway.secret = 'third';
  await expect(api.get('/rules')).rejects.toThrow(/credentials.*without a restart/);
  signIn('third');
  await api.get('/rules');
  expect(served).toHaveBeenCalledTimes(3);
});

it('says to sign in when the SSO session has ended', async () => {
  viaSso('old');
  vi.setSystemTime(Date.now() + 2 * HOUR_MS);
  const api = await connectApi({ apiUrl: gateway.url, profile: 'ops' });
  await expect(api.get('/rules')).rejects.toThrow(/^No usable AWS credentials.*aws sso login/);
});

it('runs a credential_process once while its keys work', async () => {
  const runs = viaProcess('old');
  const api = await connectApi({ apiUrl: gateway.url, profile: 'ops' });
  await Promise.all([api.get('/rules'), api.get('/coverage')]);
  await api.get('/rules');
  expect(runs()).toBe(1);
});

it('takes renewed credentials between live looks, but not those of another account', async () => {
  const valid = new Set(['old', 'new', 'other']);
  await serveAws((request, response) => {
    const key = keyOf(request);
    const service = /\/(\w+)\/aws4_request/.exec(request.headers.authorization)[1];
    const account = key === 'other' ? '444455556666' : '111122223333';
    if (!valid.has(key)) return response.writeHead(403, { 'x-amzn-errortype': 'ExpiredTokenException' }).end('{}');
    response.end(
      {
        sts: `<R><GetCallerIdentityResult><Account>${account}</Account><Arn>arn:aws:iam::${account}:user/me</Arn></GetCallerIdentityResult></R>`,
        ec2: '<DescribeInstancesResponse><reservationSet/></DescribeInstancesResponse>',
        eks: '{"clusters":[]}',
      }[service],
    );
  });
  const notes = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => notes.mockRestore());
  write('credentials', keysOf('default', 'old'));
  const source = await oneLookSource({ region: ['eu-west-1'] });
  const gaps = async () =>
    (await source.rollout({ ami: 'v20261101' })).blindSpots.filter(({ reason }) => reason === 'blind').length;

  expect(await gaps()).toBe(0);
  valid.delete('old');
  expect([await gaps(), await gaps()]).toEqual([1, 1]);
  write('credentials', keysOf('default', 'other'));
  expect(await gaps()).toBe(1);
  write('credentials', keysOf('default', 'new'));
  expect(await gaps()).toBe(0);
});
