import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { RULES } from '../../../shared/rules/registry.js';
import { addScope } from '../../../shared/store/scopes.js';
import { aFindingFrom, CALLER, reopened, resolved, startApi, type TestApi } from '../../support/api.js';
import { ACCOUNT, aCause, aCoverageRow, aScope, INSTANCE_ID, NOW } from '../../support/builders.js';
import { rollcall } from '../../support/cli.js';
import { startGateway } from '../../support/gateway.js';
import { listen } from '../../support/loopback.js';

let api: TestApi;
let gateway: Awaited<ReturnType<typeof startGateway>>;

beforeEach(async () => {
  api = await startApi();
  gateway = await startGateway(api.send);
  vi.stubEnv('ROLLCALL_API_URL', gateway.url);
  vi.stubEnv('NO_COLOR', '1');
  vi.setSystemTime(NOW);
  await api.swept([aCoverageRow()]);
  await api.save(aFindingFrom(5, { severity: 'info', causes: [] }), aFindingFrom(10), resolved(aFindingFrom(300), 200));
});
afterEach(async () => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
  await gateway.stop();
});

const ids = async (line) => JSON.parse((await rollcall(`${line} --json`)).out).map(({ id }) => id);

describe('findings', () => {
  it('lists what is open, worst first', async () => {
    expect(await rollcall('findings')).toEqual({
      code: 0,
      err: '',
      out: [
        'ID    SEVERITY  STATUS  AGE    ACCOUNT     REGION     CLUSTER  GROUP    KIND              JOINED  CAUSE                 WHAT FAILED, AND WHY',
        `f-10  critical  open    10min  production  eu-west-1  shop     workers  never-registered  0/1     auth/role-not-mapped  1 instance never became a node. ${aCause().summary}`,
        'f-5   info      open    5min   production  eu-west-1  shop     workers  never-registered  0/1     unknown               1 instance never became a node. The cause is not known.\n',
      ].join('\n'),
    });
  });

  it.each([
    ['--status all', ['f-10', 'f-5', 'f-300']],
    ['--since 3h', ['f-10', 'f-5']],
    ['--since 3h30m --until 1h', ['f-300']],
    ['--until 2026-11-03 --severity info', ['f-5']],
    ['--cluster-region us-east-1', []],
    ['--limit 1', ['f-10']],
    ['--account prod* --cluster sh?p --group *ers --limit 5', ['f-10', 'f-5']],
    ['--account 1111-2222-3333', ['f-10', 'f-5']],
    ['--team *', []],
  ])('takes %s', async (flags, expected) => {
    expect(await ids(`findings ${flags}`)).toEqual(expected);
  });

  it('ranks and filters by itself where the stack is too old to', async () => {
    await api.save(aFindingFrom(1, { team: 'web', severity: 'info' }), aFindingFrom(20, { team: 'web' }));
    const old = await startGateway((request) =>
      api.send(request.query.has('order') ? { ...request, query: new URLSearchParams('unknown=1') } : request),
    );
    onTestFinished(async () => void (await old.stop()));
    expect(await ids(`findings --team w* --cluster s* --limit 1 --api-url ${old.url}`)).toEqual(['f-20']);
  });

  it('says when a limit cut the list', async () => {
    expect((await rollcall('findings --limit 1 --csv')).err).toContain('Only the worst 1');
    expect((await rollcall('findings --limit 2 --csv')).err).toBe('');
  });

  it('does not let an empty list pass for good news where it could not look', async () => {
    await addScope(api.table, aScope({ region: 'us-east-1' }));
    const { out, err } = await rollcall('findings --cluster-region us-east-1');
    expect(out).toBe('No open findings match.\n');
    expect(err).toContain('Findings may be missing for 1 cluster or scope');
    expect((await rollcall('findings --cluster shpo --cluster-region eu-west-1')).err).toContain(
      'has found no cluster',
    );
  });
});

it('searches, says why each result matched, and shows a finding by an instance that it no longer lists', async () => {
  await api.save(reopened(resolved(aFindingFrom(300), 200), 20, { instances: [], causes: [] }));
  await api.save(aFindingFrom(7, { instances: [{ id: 'i-0ff', state: 'gone' }] }), aFindingFrom(7));
  const { code, out } = await rollcall('search', ` "${INSTANCE_ID.toUpperCase()}"`);
  expect(code).toBe(0);
  expect(out).toMatch(/^4 results.*CRITICAL +shop \/ workers.*in episode 1 of 2\.\s+rollcall show f-300 --episode 1/s);
  expect(await rollcall('search nowhere')).toMatchObject({ code: 1, out: 'Nothing found for nowhere.\n' });
  expect(await rollcall('show i-0ff')).toMatchObject({
    err: 'Finding f-7: i-0ff was one of its instances. It now lists only other instances.\n',
    out: expect.stringContaining('i-0ff (gone)'),
  });
});

it('prints its version', async () => {
  expect(await rollcall('--version')).toEqual({ code: 0, out: `${manifest.version}\n`, err: '' });
});

it('shows a finding with its fix, history and episodes', async () => {
  await api.save(reopened(resolved(aFindingFrom(300), 200), 20, { causes: [] }));
  expect((await rollcall('show f-10')).out).toMatch(/aws eks create-access-entry.*History/s);
  expect((await rollcall('show f-300')).out).toMatch(/Earlier.*auth\/role-not-mapped.*--episode 1/s);
  expect((await rollcall('show f-300 --episode 1')).out).toMatch(/episode 1 of 2.*create-access-entry/s);
});

it('says of an open finding that it may be out of date, while its cluster is not seen', async () => {
  const notice = /may have changed or ended\s+since:\s+its\s+cluster\s+cannot\s+be\s+audited/;
  expect((await rollcall('show f-10')).out).not.toContain('last seen');
  await api.clock.sleep(1000);
  await api.swept([aCoverageRow({ cluster: undefined, status: 'blind' })]);
  expect((await rollcall('show f-10')).out).toMatch(notice);
  expect((await rollcall('show f-10 --format markdown')).out).toMatch(notice);
  expect((await rollcall('show f-300')).out).not.toContain('last seen');
});

it('lists the clusters that were partly read, alone and among those that are full', async () => {
  await api.swept([aCoverageRow({ region: 'us-east-1', undetectable: 'Groups.' })], { region: 'us-east-1' });
  const regions = async (status) =>
    JSON.parse((await rollcall(`coverage --status ${status} --json`)).out).map(({ region }) => region);
  expect(await regions('partly-read')).toEqual(['us-east-1']);
  expect(await regions('full')).toEqual(['eu-west-1', 'us-east-1']);
});

it('says to deploy again where an earlier API takes the path for that of another route', async () => {
  const old = await startGateway((request) =>
    request.path === '/silences/preview' ? api.gateway({ ...request, path: '/silences/s-1' }) : api.send(request),
  );
  onTestFinished(async () => void (await old.stop()));
  const { err } = await rollcall(`silence f-10 --dry-run --api-url ${old.url}`);
  expect(err).toMatch(/deploy.*Nothing was saved/i);
});

it('makes, shows, lists and ends a silence', async () => {
  const { out } = await rollcall('silence f-10 --for 4h --reason', 'Mapping the role');
  expect(out).toContain('Silenced finding=f-10 until 2026-11-03T16:00:00Z');
  expect((await rollcall('show f-10')).out.replace(/\s+/g, ' ')).toContain(`by ${CALLER}: Mapping the role`);
  expect((await rollcall('findings')).out).toMatch(/^f-10 +critical +silenced/m);
  expect((await rollcall('silence list')).out).toMatch(/finding=f-10 +session-1 +Mapping the role/);
  expect((await rollcall(/rollcall (silence end \S+)/.exec(out)[1])).code).toBe(0);
  expect(await ids('silence list')).toEqual([]);
  vi.stubEnv('ROLLCALL_API_URL', undefined);
  expect(await ids(`silence list --all --api-url ${gateway.url}`)).toHaveLength(1);
});

it('silences by matchers', async () => {
  const { out } = await rollcall(
    'silence --cluster sh* --cluster-region eu-west-1 --team web --for 1d --reason x --json',
  );
  expect(JSON.parse(out).matchers).toEqual({ cluster: 'sh*', region: 'eu-west-1', team: 'web' });
});

it('lists coverage with the way to fix each gap, and asks for a sweep', async () => {
  await addScope(api.table, aScope({ region: 'us-east-1' }));
  expect((await rollcall('coverage')).out).toMatch(
    /shop +full.*\(all\) +not-swept +- +- +- +- +never.*rollcall doctor/s,
  );
  expect((await rollcall(`sweep ${ACCOUNT}`)).out).toContain('eu-west-1 and us-east-1');
});

it("shows a cluster that was partly read as such, and keeps a blind account under a cluster's filter", async () => {
  await api.clock.sleep(1000);
  await api.swept([aCoverageRow({ undetectable: 'Groups that cannot launch.', fix: 'Allow the call.' })]);
  const blind = { account: '444455556666', accountName: 'locked' };
  await api.swept([aCoverageRow({ ...blind, cluster: undefined, status: 'blind' })], blind);
  expect((await rollcall('coverage --cluster shop')).out).toMatch(/shop +partly-read.*locked.*blind.*Allow the call/s);
  expect(JSON.parse((await rollcall('coverage --json')).out)).toMatchObject([{ status: 'full' }, { status: 'blind' }]);
});

it('explains the rules without a deployment', async () => {
  vi.stubEnv('ROLLCALL_API_URL', undefined);
  expect(await ids('rules')).toEqual(RULES.map(({ id }) => id));
  expect((await rollcall(`rules ${RULES[0].id}`)).out).toContain(RULES[0].why);
  expect(await ids('rules auth')).toEqual(RULES.map(({ id }) => id).filter((id) => id.startsWith('auth/')));
});

it.each(['findings', 'findings --csv', 'findings --json', 'show f-1', 'show f-1 --json', 'coverage'])(
  'lets no stored escape sequence through %s',
  async (line) => {
    const evil = 'evil\u001b]0;title\u0007\u009b2J';
    const causes = [aCause({ summary: evil, evidence: [evil], fix: `${evil}\n  ${evil}` })];
    await api.save(aFindingFrom(1, { cluster: evil, group: evil, summary: evil, causes }));
    await api.swept([aCoverageRow({ cluster: evil, status: 'aws-only', detail: evil, fix: evil })], {
      region: 'us-east-1',
    });
    const { out } = await rollcall(line);
    expect(out).toContain('evil');
    expect(out).not.toMatch(/(?!\n)\p{Cc}/u);
  },
);

it.each([
  ['findings --severity bad', 'severity: must be one of critical, warning, info'],
  ['findings --since yesterday', 'Give a length such as 24h'],
  ['findings --api-url http://rollcall.example', 'must start with https://'],
  [
    'findings --api-url https://a1.execute-api.eu-west-1.amazonaws.com --region us-east-1',
    'the API URL is in eu-west-1',
  ],
  ['show f-404', 'There is no finding f-404'],
  ['show ../silences', 'An id has only'],
  ['silence --for 4h --reason x', 'Say what to silence'],
  ['silence f-10 --reason x', 'Say how long'],
  ['silence f-10 --for 4h', 'Say why'],
  ['silence f-10 --for 4 --reason x', 'Give a length such as 30m'],
  ['silence list --cluster shop', 'takes no --cluster'],
  ['rules no/such', 'There is no rule'],
  ['ui --port 70000', 'from 0 to 65535'],
  ['ui --sample --fleet x.json', 'cannot be used with'],
])('refuses %s in one line', async (line, words) => {
  const { code, out, err } = await rollcall(line);
  expect({ code, out }).toEqual({ code: 2, out: '' });
  expect(err.trimEnd().split('\n')).toEqual([expect.stringContaining(words)]);
});

it("finds the API in the stack's outputs", async () => {
  const stack = (outputs) =>
    `<DescribeStacksResponse><DescribeStacksResult><Stacks><member><Outputs>${outputs}</Outputs></member></Stacks></DescribeStacksResult></DescribeStacksResponse>`;
  const stacks = {
    Rollcall: stack(`<member><OutputKey>FindingsApiUrl</OutputKey><OutputValue>${gateway.url}</OutputValue></member>`),
    Other: stack(''),
  };
  const cloudFormation = await listen(
    createServer(async (request, response) => {
      const name = new URLSearchParams(await text(request)).get('StackName');
      const missing = `<ErrorResponse><Error><Code>ValidationError</Code><Message>Stack with id ${name} does not exist</Message></Error></ErrorResponse>`;
      response.writeHead(stacks[name] ? 200 : 400).end(stacks[name] ?? missing);
    }),
  );
  onTestFinished(cloudFormation.stop);
  vi.stubEnv('ROLLCALL_API_URL', undefined);
  vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${cloudFormation.port}`);
  expect((await rollcall('findings')).err).toContain('No region is set');
  expect(await ids('findings --region eu-west-1')).toEqual(['f-10', 'f-5']);
  vi.stubEnv('AWS_REGION', 'eu-west-1');
  expect((await rollcall('findings --stack Other')).err).toContain('has no output FindingsApiUrl');
  expect((await rollcall('findings --stack Gone')).err).toContain('There is no stack Gone in eu-west-1');
});

it('show writes a finding as Markdown, in which stored text stays text', async () => {
  const causes = [aCause({ evidence: ['The console says <b>@everyone</b> **now**'] })];
  const first = resolved(aFindingFrom(90, { group: 'a_|*b*', causes }), 60);
  await api.save(first, resolved(reopened(first, 45), 5));
  const { out, code } = await rollcall('show f-90 --format markdown');
  expect(code).toBe(0);
  expect(out.match(/^#+ .*/gm)).toEqual([
    '# shop / a\\_|\\*b\\*: 1 instance never became a node',
    ...[
      '## Cause',
      '### Evidence',
      '### Fix',
      '## What changed',
      '## Instances',
      '## Timeline',
      '## History',
      '## Earlier episodes',
    ],
  ]);
  expect(out).toContain('- The console says `<b>@everyone</b>` \\*\\*now\\*\\*');
  expect(out).toContain(
    'Map the role:\n\n```sh\naws eks create-access-entry --cluster-name shop --type EC2_LINUX\n```',
  );
  expect(out).toMatch(/\*\*Ended:\*\* \S+, 40 min after it was detected\n- \*\*Episode:\*\* 2 of 2/);
});
