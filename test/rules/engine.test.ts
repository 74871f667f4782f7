import { describe, expect, it } from 'vitest';
import { found } from '../../shared/model/reading.js';
import { noDiagnosis, revise } from '../../shared/rules/diagnosis.js';
import { judge } from '../../shared/rules/engine.js';
import { stagesOf } from '../../shared/rules/stages.js';
import { aCause, anInstance, aSuspect, aTrailEvent, INSTANCE_ID } from '../support/builders.js';
import { denied } from '../support/verdict.js';

const aRule = (id, verdict = {}, more = {}) => ({
  id,
  stage: 'api-path',
  kinds: ['never-registered'],
  needs: [],
  check: () => ({ confidence: 'confirmed', summary: '', evidence: [], fix: '', ...verdict }),
  ...more,
});
const firing = (rules, suspect = aSuspect()) => judge(rules, suspect, {}).causes.map(({ rule }) => rule);

describe('the engine', () => {
  it("orders by confidence, then stage, then the table's order", () => {
    const rules = [
      aRule('a/likely', { confidence: 'likely' }, { stage: 'launch' }),
      aRule('a/late'),
      aRule('a/later'),
      aRule('a/early', {}, { stage: 'user-data' }),
    ];
    expect(firing(rules)).toEqual(['a/early', 'a/late', 'a/later', 'a/likely']);
  });

  it.each([
    ['confirmed', ['network/acl']],
    ['possible', ['boot/script', 'network/acl']],
  ])('lets a rule yield to a %s one', (confidence, expected) => {
    expect(
      firing([aRule('boot/script', {}, { yieldsTo: ['network/*'] }), aRule('network/acl', { confidence })]),
    ).toEqual(expected);
  });

  it.each([
    [['subnet'], {}, []],
    [['subnet', 'role'], { profileArn: 'another' }, ['a/rule']],
    [['subnet'], { publicIp: '192.0.2.1' }, ['a/rule']],
    [['userData'], {}, ['a/rule']],
    [undefined, {}, ['a/rule']],
  ])('blames %j beside a sibling that joined and differs by %j', (blames, difference, expected) => {
    expect(
      firing([aRule('a/rule', { blames })], aSuspect({ siblings: [anInstance({ id: 'i-2', ...difference })] })),
    ).toEqual(expected);
  });

  it('confirms nothing from a network that was guessed', () => {
    const suspect = aSuspect({ instance: anInstance({ restoredFrom: 'sibling' }) });
    expect(judge([aRule('a/rule', { blames: ['subnet'] })], suspect, {}).causes[0].confidence).toBe('likely');
  });

  it('lists a rule that throws or lacks evidence as unchecked, and runs the rest', () => {
    const rules = [
      aRule('a/throws', {}, { check: () => JSON.parse('{') }),
      aRule('a/lacks', {}, { needs: ['trail'] }),
      aRule('a/fires'),
    ];
    expect(judge(rules, aSuspect(), { trail: denied })).toMatchObject({
      causes: [{ rule: 'a/fires' }],
      checked: [],
      unchecked: [{ rules: ['a/throws'] }, { call: denied.call, rules: ['a/lacks'] }],
    });
  });
});

describe('boot stages', () => {
  const statuses = (readings, causes) =>
    stagesOf(aSuspect(), readings, causes)
      .map(({ status }) => status)
      .join(' ');

  it('are unknown where there is only silence', () => {
    expect(statuses({ trail: found([]) }, [])).toBe('passed unknown unknown unknown unknown unknown not-reached');
  });

  it('pass up to the furthest proof, and fail at the cause', () => {
    expect(statuses({ trail: found([aTrailEvent()]) }, [aCause()])).toBe(
      'passed passed passed passed unknown failed not-reached',
    );
  });

  it('do not fail on a mere possibility', () => {
    expect(statuses({}, [aCause({ confidence: 'possible' })])).not.toContain('failed');
  });
});

describe('a later diagnosis', () => {
  const of = (instance, causes = []) => ({ ...noDiagnosis(), causes, boots: [{ instance, stages: [] }] });
  const revised = (now) => revise(of(INSTANCE_ID, [aCause()]), now, []).causes.map(({ rule }) => rule);

  it('keeps the cause of the same instance, although the setting has been mended', () => {
    expect(revised(of(INSTANCE_ID))).toEqual(['auth/role-not-mapped']);
  });

  it('drops it when a later instance fails without it', () => {
    expect(revised(of('i-2'))).toEqual([]);
  });

  it('replaces it with a new one', () => {
    expect(revised(of(INSTANCE_ID, [aCause({ rule: 'network/acl' })]))).toEqual(['network/acl']);
  });
});
