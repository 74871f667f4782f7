import { describe, expect, it } from 'vitest';
import { routesFor } from '../../shared/alerts/routes.js';
import { matches } from '../../shared/alerts/silences.js';
import { alertSettingsSchema, routesOf, secretsOf, subscriptionsOf } from '../../shared/config/alert-settings.js';
import { listedOf } from '../../shared/model/listed-finding.js';
import { fitsWildcard } from '../../shared/text/wildcard.js';
import { aGap } from '../support/alerts.js';
import { ACCOUNT, aFinding } from '../support/builders.js';

const aRoute = (overrides = {}) => ({ name: 'shop', match: { clusters: ['shop'] }, ...overrides });

describe('the settings', () => {
  it.each([
    [{ slackWebhookSecret: 'https://hooks.example.com/services/T/B/x' }, /not its value/],
    [{ pagerDutyKeySecret: 'a'.repeat(32) }, /looks like a key/],
    [{ pagerDutyUrl: 'http://events.example.com/' }, /https/],
    [{ runbook: 'javascript:void(0)' }, /http or https/],
    [{ email: ['nobody'] }, /email address/],
    [{ routes: [aRoute(), aRoute()] }, /earlier route/],
    [{ routes: [aRoute({ name: 'default' })] }, /reserved/],
    [{ routes: [aRoute({ match: {} })] }, /needs accounts/],
  ])('refuse %j', (input, message) => {
    expect(alertSettingsSchema.safeParse(input).error.issues[0].message).toMatch(message);
  });

  it('need no subscription and no secret when empty', () => {
    const settings = alertSettingsSchema.parse({});
    expect([subscriptionsOf(settings), secretsOf(settings)]).toEqual([[], []]);
  });

  it.each([
    [false, ['default']],
    [true, ['default', 'shop']],
  ])('subscribe an address once, to no more routes than it needs, with exclusive %s', (exclusive, routes) => {
    const route = aRoute({ exclusive, email: ['a@example.com', 'b@example.com'], slackWebhookSecret: 'slack' });
    const settings = alertSettingsSchema.parse({ email: ['a@example.com'], routes: [route] });
    expect(subscriptionsOf(settings)).toEqual([
      { protocol: 'email', address: 'a@example.com', filterPolicy: { route: routes } },
      { protocol: 'email', address: 'b@example.com', filterPolicy: { route: ['shop'] } },
      { protocol: 'sqs', filterPolicy: { route: ['shop'] } },
    ]);
    expect(secretsOf(settings)).toEqual(['slack']);
  });
});

it.each([
  [{ accounts: [ACCOUNT], severities: ['critical', 'warning'] }, true],
  [{ accounts: [ACCOUNT], severities: ['info'] }, false],
  [{ clusters: ['other', 'sh*'] }, true],
  [{ teams: ['*'] }, false],
])('a route with %j takes a finding: %s', (match, taken) => {
  const routes = routesOf(alertSettingsSchema.parse({ routes: [aRoute({ match })] }));
  expect(routesFor(aFinding(), routes).map(({ name }) => name)).toEqual(taken ? ['default', 'shop'] : ['default']);
});

it.each([
  [{ account: ACCOUNT, cluster: 'sh*' }, true, true],
  [{ account: ACCOUNT, region: 'us-*' }, false, false],
  [{ finding: 'f-0123456789ab' }, true, false],
  [{ group: '*' }, true, false],
  [{ rule: 'auth/*', ami: 'ami-01' }, true, false],
  [{ kind: 'coverage-gap' }, false, true],
  [{ severity: 'warning' }, false, true],
  [{ team: '*' }, false, false],
])('a silence of %j covers a finding: %s, and a gap: %s', (matchers, finding, gap) => {
  expect([matches(matchers, listedOf(aFinding())), matches(matchers, aGap())]).toEqual([finding, gap]);
});

it.each([
  ['shop', 'shop-2', false],
  ['s.op', 'shop', false],
  ['*-prod-*', 'eu-prod-1', true],
  ['ab*ba', 'aba', false],
  ['a*b*b', 'ab', false],
  ['a**', 'a', true],
])('the pattern %s fits %s: %s', (pattern, text, fits) => {
  expect(fitsWildcard(pattern, text)).toBe(fits);
});
