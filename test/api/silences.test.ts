import { beforeEach, describe, expect, it, vi } from 'vitest';
import { collect } from '../../shared/api/client.js';
import { MAX_ACTIVE_SILENCES } from '../../shared/api/limits.js';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../shared/model/time.js';
import { putSilence } from '../../shared/store/silences.js';
import { aFindingFrom, CALLER, resolved, startApi, type TestApi } from '../support/api.js';

let api: TestApi;
beforeEach(async () => {
  api = await startApi();
  await api.save(aFindingFrom(1), aFindingFrom(2, { cluster: 'search' }), resolved(aFindingFrom(3)));
});

const aRequest = (overrides = {}) => ({
  matchers: { cluster: 'sh*' },
  reason: 'Upgrade',
  durationMinutes: 240,
  ...overrides,
});
const silencers = async () => (await api.get('/findings')).items.map(({ silencedBy }) => silencedBy?.id);

it("takes the author from the gateway and the times from the server's clock", async () => {
  expect(await api.call('POST /silences', aRequest())).toMatchObject({
    status: 201,
    body: { author: CALLER, createdAt: '2026-11-03T12:00:00Z', expiresAt: '2026-11-03T16:00:00Z' },
  });
});

it('keeps a silenced finding in sight, with the silence that covers it longest, until that ends', async () => {
  const long = await api.post('/silences', aRequest());
  await api.post('/silences', aRequest({ matchers: { finding: 'f-1' }, durationMinutes: 60 }));
  expect(await silencers()).toEqual([long.id, undefined, undefined]);
  expect((await api.get('/findings/f-1')).silencedBy).toEqual(long);
  expect((await api.get('/summary')).open).toMatchObject({ total: 2, silenced: 1 });
  await api.clock.sleep(4 * HOUR_MS);
  expect(await silencers()).toEqual([undefined, undefined, undefined]);
});

it('ends a silence, and keeps it on record', async () => {
  const { id } = await api.post(
    '/silences',
    aRequest({ durationMinutes: undefined, expiresAt: '2026-11-04T02:00:00+02:00' }),
  );
  expect((await api.get('/silences')).items).toMatchObject([{ id, expiresAt: '2026-11-04T00:00:00Z' }]);
  await api.delete(`/silences/${id}`);
  expect((await api.get('/silences')).items).toEqual([]);
  expect((await api.get('/silences', { status: 'all' })).items).toMatchObject([{ id, endedBy: CALLER }]);
  expect((await api.call('DELETE /silences/s-0')).status).toBe(404);
});

it.each([
  [{ author: 'someone-else' }, 'author: no such field'],
  [{ matchers: {} }, 'matchers: needs at least one matcher'],
  [{ matchers: { cluster: 'shop', clutser: 'x' } }, 'matchers.clutser: no such field'],
  [{ matchers: { finding: 'f-9' } }, 'matchers.finding: there is no finding f-9'],
  [{ reason: undefined }, 'reason: is required'],
  [{ reason: '\u0007' }, 'reason: must not be blank'],
  [{ durationMinutes: undefined }, 'body: needs either durationMinutes or expiresAt'],
  [{ expiresAt: '2026-11-04T00:00:00Z' }, 'body: needs either durationMinutes or expiresAt'],
  [{ durationMinutes: 91 * 1440 }, 'durationMinutes: a silence lasts at most 90 days'],
  [{ durationMinutes: undefined, expiresAt: '2026-11-03T11:00:00Z' }, 'expiresAt: must be in the future'],
])('refuses %o and stores nothing', async (overrides, detail) => {
  expect(await api.call('POST /silences', aRequest(overrides))).toMatchObject({ status: 400, body: { detail } });
  expect((await api.get('/silences')).items).toEqual([]);
});

it('keeps no secret that was pasted into a reason', async () => {
  const { reason } = await api.post('/silences', aRequest({ reason: 'Proxy is http://ops:hunter2@proxy:3128' }));
  expect(reason).toMatch(/^Proxy is /);
  expect(reason).not.toContain('hunter2');
});

it('pages through as many silences as may be active, and refuses one more, but not a retry', async () => {
  const first = await api.post('/silences', aRequest());
  for (let i = 1; i < MAX_ACTIVE_SILENCES; i++) await putSilence(api.table, { ...first, id: `s-${i}` });
  const all = await collect(api.items('/silences', { limit: 200 }));
  expect(new Set(all.map(({ id }) => id)).size).toBe(MAX_ACTIVE_SILENCES);
  expect((await api.call('POST /silences', aRequest({ reason: 'Another' }))).status).toBe(409);
  expect(await api.post('/silences', aRequest())).toEqual(first);
});

it('keeps an honest reason as it was typed, and says so whenever it does not', async () => {
  const made = (reason) => api.post('/silences', aRequest({ reason }));
  const honest = 'waiting for secret: external-secrets is down';
  expect(await made(honest)).toEqual(expect.not.objectContaining({ notice: expect.anything() }));
  expect((await api.get('/silences')).items).toMatchObject([{ reason: honest }]);
  expect((await made('Two\nlines')).notice).toBe(
    'The reason must be one line of plain text, so it is kept as: Two lines',
  );

  const log = vi.spyOn(api.logger, 'info');
  expect((await made('password: hunter2')).notice).toMatch(/looks like a secret.*password: \[redacted\]$/);
  expect(JSON.stringify(log.mock.calls)).toMatch(/password: \[redacted\]/);
  expect(JSON.stringify([log.mock.calls, await api.get('/silences')])).not.toContain('hunter2');
});

describe('a repeated request', () => {
  const make = async (overrides) => (await api.post('/silences', aRequest(overrides))).id;

  it('makes one silence, whether it comes at once or seconds later', async () => {
    const [first, second] = await Promise.all([make(), make()]);
    await api.clock.sleep(5000);
    expect(await api.call('POST /silences', aRequest())).toMatchObject({ status: 201, body: { id: first } });
    expect([second, (await api.get('/silences')).items.length]).toEqual([first, 1]);
  });

  it('makes another if anything differs, the first was ended, or a minute has passed', async () => {
    const first = await make();
    await api.delete(`/silences/${first}`);
    const ids = [first, await make(), await make({ reason: 'Other' }), await make({ durationMinutes: 5 })];
    await api.clock.sleep(MINUTE_MS);
    expect(new Set([...ids, await make()]).size).toBe(5);
    expect((await api.get('/silences')).items).toHaveLength(4);
  });
});

describe('extending', () => {
  let id: string;
  beforeEach(async () => {
    ({ id } = await api.post('/silences', aRequest()));
  });
  const extend = (body) => api.call(`POST /silences/${id}/extend`, body);
  const stored = async () => (await api.get('/silences', { status: 'all' })).items[0];
  /** Lets `other` in between the next request's read and its write. */
  const beforeTheWrite = (other) => {
    api.watch.before = async (command) => {
      if (command !== 'UpdateCommand') return;
      api.watch.before = async () => {};
      await other();
    };
  };

  it('moves the end, keeps who did it, and does so once for a repeated request', async () => {
    await api.clock.sleep(HOUR_MS);
    const to = '2026-11-03T20:00:00Z';
    for (const body of [{ expiresAt: to }, { expiresAt: '2026-11-03T22:00:00.5+02:00' }, { durationMinutes: 420 }])
      expect((await extend(body)).status).toBe(200);
    expect(await stored()).toMatchObject({
      createdAt: '2026-11-03T12:00:00Z',
      expiresAt: to,
      extensions: [{ by: CALLER, at: '2026-11-03T13:00:00Z', from: '2026-11-03T16:00:00Z', to }],
    });
  });

  it('counts the 90 days from its start, and keeps the item for 30 more after its new end', async () => {
    await api.clock.sleep(HOUR_MS);
    expect((await extend({ durationMinutes: 90 * 1440 })).body.detail).toBe(
      'durationMinutes: a silence lasts at most 90 days, so this one must end by 2027-02-01T12:00:00Z',
    );
    await extend({ expiresAt: '2027-02-01T12:00:00Z' });
    await api.clock.sleep(119 * DAY_MS);
    expect(await stored()).toMatchObject({ id });
    await api.clock.sleep(DAY_MS);
    expect((await extend({ durationMinutes: 60 })).status).toBe(404);
  });

  it.each([
    ['already lasts until 2026-11-03T16:00:00Z', () => {}],
    ['was ended at 2026-11-03T12:00:00Z', () => api.delete(`/silences/${id}`)],
    ['ran out at 2026-11-03T16:00:00Z', () => api.clock.sleep(4 * HOUR_MS)],
  ])('refuses one that %s', async (words, before) => {
    await before();
    const { status, body } = await extend({ durationMinutes: 60 });
    expect([status, body.detail]).toEqual([409, expect.stringContaining(words)]);
    expect((await stored()).extensions).toBeUndefined();
  });

  it('cannot undo an ending that comes between its read and its write', async () => {
    beforeTheWrite(() => api.delete(`/silences/${id}`));
    expect((await extend({ durationMinutes: 600 })).status).toBe(409);
    expect((await api.get('/silences')).items).toEqual([]);
  });

  it('stays on record when it comes in the middle of an ending', async () => {
    beforeTheWrite(() => extend({ durationMinutes: 600 }));
    await api.delete(`/silences/${id}`);
    expect(await stored()).toMatchObject({ endedBy: CALLER, expiresAt: '2026-11-03T12:00:00Z', extensions: [{}] });
  });
});
