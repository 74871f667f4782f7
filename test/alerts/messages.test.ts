import fc from 'fast-check';
import { parse } from 'shell-quote';
import { describe, expect, it } from 'vitest';
import { pagerDuty } from '../../shared/alerts/destinations/pagerduty.js';
import { slack } from '../../shared/alerts/destinations/slack.js';
import { alertText, topicMessageOf } from '../../shared/alerts/messages/topic-message.js';
import { publishInputOf } from '../../shared/aws/sns.js';
import { alertSchema } from '../../shared/model/alert.js';
import { aGap, anAlert } from '../support/alerts.js';
import { ACCOUNT, aCause, aFinding } from '../support/builders.js';

const published = (alert) => topicMessageOf(alert, { complete: true });
const slackOf = (alert) => slack.payload(JSON.parse(published(alert).json));
const nodesOf = (value) => (typeof value === 'object' ? [value, ...Object.values(value).flatMap(nodesOf)] : []);
const textsOf = (message) => nodesOf(message).flatMap(({ text }) => (typeof text === 'string' ? text : []));

describe('what an alert says', () => {
  it('is enough in Slack alone', () => {
    const changes = { differences: [{ setting: 'AMI', before: 'ami-00', after: 'ami-01' }], events: [], updates: [] };
    const finding = aFinding({ impact: { joined: 3, expected: 12 }, changes });
    const message = slackOf(anAlert([finding], { runbook: 'https://wiki.example.com/nodes' }));
    const text = textsOf(message.blocks).join('\n');
    for (const part of [
      `production (${ACCOUNT})`,
      'shop/workers',
      '3 of 12 joined',
      'Role shop-node has no access entry',
      'ami-00 → ami-01',
      'aws eks create-access-entry',
      'rollcall show f-0123456789ab',
      'rollcall silence f-0123456789ab --for 4h --reason',
    ]) {
      expect(text).toContain(part);
    }
    expect(nodesOf(message).flatMap(({ url }) => (url ? new URL(url).host : []))).toEqual([
      'console.aws.amazon.com',
      'console.aws.amazon.com',
      'wiki.example.com',
    ]);
  });

  it.each([
    ['aws-cn', ['console.amazonaws.cn']],
    ['aws-us-gov', ['console.amazonaws-us-gov.com']],
    ['aws-iso', []],
  ])('links to the console of %s', (partition, hosts) => {
    expect(anAlert([aFinding({ partition, instances: [] })]).links.map(({ url }) => new URL(url).host)).toEqual(hosts);
  });

  it('gives the same numbers, and why it is critical, in email, Slack and PagerDuty', () => {
    const finding = aFinding({
      summary: '3 instances never became nodes, after 3 that were terminated',
      impact: { joined: 9, expected: 12, terminated: 3, others: 2 },
      criticalBecause: 'the cause stops every launch',
    });
    const { text, json } = published(anAlert([finding]));
    const delivered = alertSchema.parse(JSON.parse(json));
    for (const shown of [text, ...[slack, pagerDuty].map(({ payload }) => JSON.stringify(payload(delivered)))]) {
      expect(shown).toContain(finding.summary);
      expect(shown).toContain('9 of 12 joined, not counting 2');
      expect(shown).toContain(finding.criticalBecause);
    }
  });

  it('is no surer of a cause than the diagnosis was', () => {
    const guess = anAlert([aFinding({ causes: [aCause({ confidence: 'possible' })] })]);
    expect(alertText(guess)).toContain('Possible cause: Role shop-node');
    expect(pagerDuty.payload(guess).payload.summary).not.toContain('Role shop-node');
    const unchecked = [{ call: 'ec2:GetConsoleOutput', reason: 'Denied', rules: [] }];
    expect(alertText(anAlert([aFinding({ causes: [], checked: ['a', 'b'], unchecked })]))).toContain(
      'Cause: Not known. 2 rules ran and found nothing. Not checked: console output (Denied).',
    );
  });

  it('names a whole cluster plainly, and its last change briefly', () => {
    const changes = {
      differences: [{ setting: 'launch template', before: 'lt-01 version 1', after: 'lt-01 version 2' }],
      events: [
        {
          at: '2026-11-03T11:40:00Z',
          action: 'iam:DetachRolePolicy',
          resource: 'scaler',
          by: `arn:aws:sts::${ACCOUNT}:assumed-role/ci/run-7`,
        },
      ],
      updates: [],
    };
    const impact = { joined: 5, expected: 5 };
    const text = alertText(anAlert([aFinding({ kind: 'cannot-launch', group: '(cluster)', impact, changes })]));
    expect(text).not.toContain('(cluster)');
    expect(text).toContain('Impact: stuck at 5 instances');
    expect(text).toContain('lt-01 version 1 → 2. iam:DetachRolePolicy on scaler by ci/run-7, 2026-11-03 11:40 UTC');
  });

  it('gives a gap the command that fixes it', () => {
    const text = alertText(anAlert([aGap({ coverage: { detail: 'HTTP 401', fix: 'Run:\n  rollcall onboard' } })]));
    expect(text).toContain('Cause: HTTP 401\n\nFix:\nRun:\n  rollcall onboard');
  });

  it('cuts a long fix between commands', () => {
    const fix = `First:\n  short\nThen:\n${'  long command\n'.repeat(300)}`;
    expect(anAlert([aFinding({ causes: [aCause({ fix })] })]).detail.fix).toBe(
      'First:\n  short\nThen:\n… Run rollcall show to see the rest of the fix.',
    );
  });

  it.each([
    [{}, '--ami ami-01 --kind never-registered --cluster-region eu-west-1'],
    [{ kind: 'not-ready', instances: [] }, 'f-1'],
  ])("offers for a zone's incident no silence of a stock AMI or a region alone: %j", (differences, matchers) => {
    const inZone = { causes: [], setApartBy: { zoneId: 'euw1-az2' } };
    const other = aFinding({ ...inZone, id: 'f-2', account: '444455556666', cluster: 'etl', ...differences });
    expect(anAlert([aFinding({ ...inZone, id: 'f-1' }), other]).commands[1]).toContain(`silence ${matchers} --for`);
  });

  it('offers one silence for a whole incident, with names as single words', () => {
    const cluster = "a b'; echo";
    const [, command] = anAlert(['f-1', 'f-2'].map((id) => aFinding({ id, cluster }))).commands;
    expect(parse(command).slice(2, 8)).toEqual([
      '--account',
      ACCOUNT,
      '--cluster',
      cluster,
      '--rule',
      'auth/role-not-mapped',
    ]);
  });
});

it.each([
  ['blind', 0, 'Nothing can be read'],
  ['blind', 3, 'Instances cannot be checked'],
  ['aws-only', 3, 'Nodes cannot be read'],
])('a %s gap with %i instances says: %s', (status, instances, words) => {
  expect(anAlert([aGap({ coverage: { status, instances } })]).findings[0].summary).toContain(words);
});

it.each(['json', 'text'])('leaves out of the %s what no request or queue can carry', (form) => {
  const { Subject, Message, MessageAttributes } = publishInputOf(
    published(anAlert([aFinding({ group: 'a\ud83d\uffff😀', team: 'a\uffff😀' })])),
    form,
  );
  for (const text of [Subject, Message, MessageAttributes.team.StringValue]) {
    expect(text).not.toMatch(/[\p{Cs}\uffff]/u);
    expect(text).toContain('😀');
  }
});

it('has attributes for filter policies, and no more than a raw delivery takes', () => {
  const message = published(anAlert([aFinding({ team: 'web' }), aFinding({ id: 'f-2', cluster: 'b' })]));
  const input = publishInputOf(message, 'json');
  expect(Object.keys(input.MessageAttributes).length).toBeLessThanOrEqual(10);
  expect(input.MessageAttributes).toMatchObject({
    severity: { DataType: 'String', StringValue: 'critical' },
    account: { DataType: 'String.Array', StringValue: `["${ACCOUNT}"]` },
    cluster: { StringValue: '["b","shop"]' },
    kind: { StringValue: '["never-registered"]' },
    team: { StringValue: '["web"]' },
  });
  const email = publishInputOf(message, 'text');
  expect([input.MessageStructure, email.MessageStructure]).toEqual([undefined, undefined]);
  expect(email.MessageAttributes).toEqual(input.MessageAttributes);
  expect(email.Message).toMatch(/^\[CRITICAL\] 2 clusters: instances never became nodes\n/);
  expect(alertSchema.parse(JSON.parse(input.Message)).version).toBe(1);
});

it.each(['"', '界'])('stays within SNS’s size with 5,000 findings whose names are all %s', (char) => {
  const long = (i, length = 256) => `${i}`.padEnd(length, char);
  const cause = aCause({ summary: long(0, 9000), evidence: Array(50).fill(long(0, 9000)), fix: long(0, 2400) });
  const alert = anAlert([aFinding({ causes: [cause] })]);
  const findings = Array.from({ length: 5000 }, (_, i) => ({
    ...alert.findings[0],
    ...{ id: `f-${i}`, account: `${1e11 + i}`, accountName: long(i), cluster: long(i), group: long(i), team: long(i) },
  }));
  const message = published({ ...alert, findings, findingCount: findings.length });
  const { Message, MessageAttributes } = publishInputOf(message, 'json');
  const attributes = Object.entries(MessageAttributes).map(
    ([name, { DataType, StringValue }]) => name + DataType + StringValue,
  );
  expect(Buffer.byteLength(Message + attributes.join(''))).toBeLessThan(262_144);
  expect(message.text).toContain('… and 4990 more');
  expect(JSON.parse(message.json).findingCount).toBe(5000);
});

it('keeps any name or console text as text, within every limit', () => {
  const pieces = [
    '<!channel>',
    '<@U1>',
    '<#C1>',
    '<https://example.com|x>',
    '@here',
    '*',
    '`',
    '&',
    '\n',
    '\r',
    '\u0007',
    '\u202e',
    '👩‍👩‍👧',
    '界'.repeat(60),
  ];
  const hostile = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 40 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(hostile, fc.integer({ min: 1, max: 3 }), (text, n) => {
      const cause = aCause({ summary: text, evidence: [text], fix: `${text}\n\n  ${text}` });
      const names = { cluster: text, group: text, team: text, accountName: text, summary: text };
      const alert = anAlert(Array.from({ length: n }, (_, i) => aFinding({ id: `f-${i}`, ...names, causes: [cause] })));
      const { subject } = published(alert);
      expect(subject.length).toBeLessThan(100);
      expect(subject).not.toMatch(/\p{Cc}/u);

      const posted = slackOf(alert);
      expect(posted.text).not.toMatch(/[<>]|@here|:\/\//);
      expect(posted.blocks[0].text.text.length).toBeLessThanOrEqual(150);
      expect(nodesOf(posted).filter(({ type }) => type === 'mrkdwn')).toEqual([]);
      for (const each of [subject, ...textsOf(posted)]) expect(each.isWellFormed()).toBe(true);
      for (const each of textsOf(posted)) {
        expect(each).not.toMatch(/<[!@#]|<https:|\u202e|\u200d…/);
        expect(each.length).toBeGreaterThan(0);
        expect(each.length).toBeLessThanOrEqual(3000);
      }
      expect(Buffer.byteLength(pagerDuty.payload(alert).payload.summary)).toBeLessThanOrEqual(1024);
    }),
    { seed: 4, numRuns: 60 },
  );
});
