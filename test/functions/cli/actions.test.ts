import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { systemClock } from '../../../shared/aws/system-clock.js';
import { aFindingFrom, CALLER, startApi, type TestApi, withoutRoutes } from '../../support/api.js';
import { ACCOUNT, aCoverageRow } from '../../support/builders.js';
import { rollcall } from '../../support/cli.js';
import { startGateway } from '../../support/gateway.js';

let api: TestApi;
let upstream: TestApi['send'];
let gateway: Awaited<ReturnType<typeof startGateway>>;

const ROWS = [aCoverageRow(), aCoverageRow({ cluster: 'search' })];

beforeEach(async () => {
  api = await startApi();
  upstream = api.send;
  gateway = await startGateway((request) => upstream(request));
  vi.stubEnv('ROLLCALL_API_URL', gateway.url);
  vi.stubEnv('NO_COLOR', '1');
  await api.swept(ROWS);
  await api.save(aFindingFrom(10));
  api.clock.advance(1000);
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await gateway.stop();
});

const silences = async () => (await api.get('/silences')).items;

describe('silence', () => {
  it('shows what it would cover and saves nothing, then the same once saved and in the list', async () => {
    const cover = [
      'Would cover 1 open finding.',
      '  f-10  critical  production/eu-west-1/shop/workers: 1 instance never became a node',
      'It would hold every future alert in 2 clusters.',
      '  production/eu-west-1/search',
      '  production/eu-west-1/shop\n',
    ].join('\n');
    expect((await rollcall('silence --cluster s* --dry-run')).out).toBe(
      `Dry run of cluster=s*: nothing is saved.\n${cover}`,
    );
    expect((await rollcall('silence --cluster shpo --dry-run')).out).toContain(
      'nothing now.\nNo known cluster matches.',
    );
    expect((await rollcall('silence f-11 --dry-run')).err).toContain('there is no finding f-11');
    expect(await silences()).toEqual([]);

    const { out, err } = await rollcall('silence --cluster s* --for 1h --reason', 'token: a8Kd02mZq');
    expect(out).toContain(cover.replace('Would cover', 'Covers').replace('would hold', 'holds'));
    expect(err).toBe('Part of the reason looks like a secret, so it is kept as: token: [redacted]\n');
    expect((await rollcall('silences')).out).toMatch(/1 open finding; 2 clusters +cluster=s\*/);
  });

  it('is extended by a length, or to a length from now', async () => {
    const { id } = JSON.parse((await rollcall('silence f-10 --for 1h --reason x --json')).out);
    expect((await rollcall(`silence extend ${id} --by 4h`)).out).toContain('now lasts until 2026-11-03T17:00:01Z');
    expect((await rollcall(`silence extend ${id} --for 4h`)).err).toContain('already lasts until');
    expect((await rollcall(`silence extend ${id} --for 6h`)).out).toContain('now lasts until 2026-11-03T18:00:01Z');
    expect((await rollcall(`silence extend ${id} --by 90d`)).err).toMatch(/--by: .* must end by 2027-02-01T12:00:01Z/);
    expect((await rollcall(`silence extend ${id}`)).err).toContain('Give either --by');
    expect(await silences()).toMatchObject([{ extensions: [{ by: CALLER }, { by: CALLER }] }]);
  });
});

describe('sweep --wait', () => {
  /** Runs the command on the API's clock, with a sweep during its second sleep. */
  function waitFor(rows, flags = '') {
    let sleeps = 0;
    vi.spyOn(systemClock, 'now').mockImplementation(api.clock.now);
    vi.spyOn(systemClock, 'sleep').mockImplementation(async (ms) => {
      await api.clock.sleep(ms);
      if (++sleeps === 2 && rows) await api.swept(rows);
    });
    return rollcall(`sweep ${ACCOUNT} --wait${flags}`);
  }

  it.each([
    [ROWS, '', 1, /shop: Swept 0 s ago, still failing: workers\.\n {2}f-10 .*\n.*search: Swept 0 s ago, healthy/],
    [ROWS, ' --cluster search', 0, /^eu-west-1\/search: Swept 0 s ago, healthy\.\n$/],
    [ROWS, ' --cluster serach', 3, /no such cluster was found/],
    [[aCoverageRow({ cluster: undefined, status: 'blind' })], '', 3, /\(all\): .*could not look/],
    [undefined, ' 5s', 3, /not swept after 5 s.*rollcall doctor/],
  ])('gives the answer and its exit code (%#)', async (rows, flags, code, words) => {
    expect(await waitFor(rows, flags)).toMatchObject({ code, out: expect.stringMatching(words) });
  });
});

it('does with an earlier deployment what it did, and says what needs a later one', async () => {
  upstream = withoutRoutes(api.send, /^GET \/sweeps|^(GET|POST) \/silences\//);
  const toDeploy = expect.stringMatching(/deploy this version/i);
  expect(await rollcall('silence f-10 --for 1h --reason x --dry-run')).toMatchObject({ code: 2, err: toDeploy });
  expect(await silences()).toEqual([]);
  for (const line of ['silence f-10 --for 1h --reason x', 'silence list'])
    expect(await rollcall(line)).toEqual({ code: 0, out: expect.stringContaining('finding=f-10'), err: toDeploy });
  for (const line of [`silence extend ${(await silences())[0].id} --by 1h`, `sweep ${ACCOUNT} --wait`])
    expect(await rollcall(line)).toMatchObject({ code: 2, err: toDeploy });
});
