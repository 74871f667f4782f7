import { expect, it, onTestFinished, vi } from 'vitest';
import { collect } from '../../shared/api/client.js';
import { MAX_CLUSTERS_READ } from '../../shared/api/limits.js';
import { iso } from '../../shared/model/time.js';
import { risksKey } from '../../shared/store/risks.js';
import { updateItem } from '../../shared/store/update.js';
import { startApi } from '../support/api.js';
import { ACCOUNT, aCoverageRow, minutesAgo, NOW, REGION } from '../support/builders.js';
import { rollcall } from '../support/cli.js';
import { startGateway } from '../support/gateway.js';
import { aRisk, CLEAR, storeRisks } from '../support/risks.js';

const DENIED = { call: 'iam:SimulatePrincipalPolicy', reason: 'Access denied.', rules: ['iam/node-role'] };

const api = await startApi();
await api.swept(['shop', 'old', 'new', 'damaged'].map((cluster) => aCoverageRow({ cluster })));
await api.swept([aCoverageRow({ cluster: undefined, status: 'blind', region: 'us-east-1' })], { region: 'us-east-1' });
await storeRisks(api.table, [
  aRisk({ team: '=web', failingSubnets: ['subnet-a'] }),
  aRisk({ group: 'system', ...CLEAR, unchecked: [DENIED] }),
]);
await storeRisks(api.table, [aRisk({ cluster: 'old', ...CLEAR, judgedAt: iso(minutesAgo(8 * 60)) })], {
  unlisted: [{ call: 'pools', reason: 'The API server refused.', rules: [] }],
});
await updateItem(api.table, risksKey({ account: ACCOUNT, region: REGION, cluster: 'damaged' }), { risks: 'x' });

const gistOf = ({ cluster = '*', group = '*', verdict }) => `${cluster}/${group} ${verdict}`;
const listed = async (query, from = api) => (await collect(from.items('/risks', query))).map(gistOf);
const UNSEEN = ['damaged/* not-judged', 'new/* not-judged', 'old/* unknown'];

it.each([
  [{}, [...UNSEEN, 'old/workers clear', 'shop/workers will-fail', '*/* not-judged']],
  [{ limit: 1 }, [...UNSEEN, 'old/workers clear', 'shop/workers will-fail', '*/* not-judged']],
  [{ verdict: 'clear' }, ['old/workers clear', 'shop/system clear']],
  [{ cluster: 'shop' }, ['shop/workers will-fail', '*/* not-judged']],
  [{ account: ACCOUNT, region: REGION, group: 'system', verdict: 'all' }, [...UNSEEN, 'shop/system clear']],
  [{ id: 'r-shop-system' }, ['shop/system clear']],
  [{ rule: 'auth/role-not-mapped', ami: 'ami-01*', team: '=web' }, ['shop/workers will-fail']],
  [{ account: '444455556666' }, []],
])('lists %j, with what was not judged or is stale', async (query, rows) => {
  expect(await listed(query)).toEqual(rows);
});

it('pages through more clusters than one request reads', async () => {
  const large = await startApi();
  const names = Array.from({ length: MAX_CLUSTERS_READ + 10 }, (_, i) => `c${i}`).sort();
  await large.swept([...names, 'c99-new'].map((cluster) => aCoverageRow({ cluster })));
  const failing = names.slice(MAX_CLUSTERS_READ - 1, MAX_CLUSTERS_READ + 1);
  for (const cluster of names)
    await storeRisks(large.table, [aRisk({ cluster, ...(!failing.includes(cluster) && CLEAR) })]);
  expect(await listed({}, large)).toEqual([
    ...failing.map((name) => `${name}/workers will-fail`),
    'c99-new/* not-judged',
  ]);
});

it("loses no cluster's row for unlisted groups at the end of a page", async () => {
  const large = await startApi();
  const names = Array.from({ length: 12 }, (_, i) => `c${i}`).sort();
  await large.swept(names.map((cluster) => aCoverageRow({ cluster })));
  const partly = names.slice(4);
  for (const cluster of names)
    await storeRisks(large.table, [aRisk({ cluster, ...CLEAR })], {
      unlisted: partly.includes(cluster) ? [DENIED] : [],
    });
  expect(await listed({ limit: 5 }, large)).toEqual(partly.map((name) => `${name}/* unknown`));
});

it('is printed, shown and silenced by the command line', async () => {
  const gateway = await startGateway(api.send);
  vi.stubEnv('ROLLCALL_API_URL', gateway.url);
  vi.stubEnv('NO_COLOR', '1');
  vi.setSystemTime(NOW);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    vi.useRealTimers();
    await gateway.stop();
  });

  expect(await rollcall('silence r-none --for 1h --reason No')).toMatchObject({
    code: 2,
    err: expect.stringContaining('no risk r-none'),
  });
  await rollcall('silence r-shop-workers --for 1h --reason Tomorrow');
  const { out, err } = await rollcall('risks');
  expect(out + err).toMatchInlineSnapshot(`
    "ID              VERDICT     FOR    JUDGED     ACCOUNT     REGION     CLUSTER  GROUP       NOTES     CAUSE
    -               unknown     -      0s ago     production  eu-west-1  old      (unlisted)  -         not checked: pools (the API server refused)
    -               not-judged  -      never      production  eu-west-1  damaged  (all)       -         It has not run here yet.
    -               not-judged  -      never      production  eu-west-1  new      (all)       -         It has not run here yet.
    -               not-judged  -      never      production  us-east-1  (all)    (all)       -         Nothing can be read here: see rollcall coverage.
    r-shop-workers  will-fail   60min  60min ago  production  eu-west-1  shop     workers     silenced  auth/role-not-mapped in 1 subnet
    r-old-workers   clear       -      8h ago     production  eu-west-1  old      workers     stale     -

    3 groups: 1 will-fail, 2 clear. The oldest judgement is 8 h old.
    Groups may be missing for 4 clusters or scopes.
    Not checked in 1 group: the node role's permissions (access denied).
    For the evidence and the fix: rollcall risks ID
    "
  `);
  expect((await rollcall('risks r-shop-workers')).out).toMatch(/Fails in +subnet-a.*60 min ago.*Tomorrow.*Fix/s);
  expect((await rollcall('risks --verdict will-fail --csv')).out).toContain(`,"'=web",`);
  expect(await rollcall('risks r-none')).toMatchObject({ code: 2 });
});
