import { describe, expect, it } from 'vitest';
import { alertText } from '../../shared/alerts/messages/topic-message.js';
import { startOf } from '../../shared/model/failure-start.js';
import { findingImpactText } from '../../shared/model/impact.js';
import { iso } from '../../shared/model/time.js';
import { changeNotes, noCauseText, nothingUncheckedText, timelineNotes } from '../../shared/model/unknowns.js';
import { anAlert } from '../support/alerts.js';
import { aCause, aFinding, minutesAgo, NOW } from '../support/builders.js';

const lacking = (call, rules = []) => ({ unchecked: [{ call, reason: 'It was refused. Ask again.', rules }] });
const UNDIAGNOSED = { causes: [], ...lacking('diagnosis') };
const changed = (changes) => ({ changes: { ...aFinding().changes, ...changes } });
const WRITE = { at: iso(minutesAgo(30)), action: 'ec2:ModifyLaunchTemplate', by: 'deployer', resource: 'lt-01' };
const told = (notes) => notes.map(({ text, isGap }) => `${isGap ? '!' : ''}${text}`).join(' ');

describe('what a finding does not know', () => {
  it.each([
    [
      changed({ baseline: { instance: 'i-1' } }),
      /^No launch setting .* i-1, .* CloudTrail showed no change .* began\.$/,
    ],
    [{}, /^!Launch settings were not compared: .* no working instance/],
    [{ kind: 'cannot-launch', failingSince: iso(NOW) }, /^CloudTrail showed no change .* was first seen\.$/],
    [
      { kind: 'not-usable', startUnknown: true, failingSince: iso(minutesAgo(3000)) },
      /!.* Later changes were not read/,
    ],
    [{ failingSince: iso(minutesAgo(100 * 24 * 60)) }, /!CloudTrail keeps events for 90 days/],
    [{ kind: 'degraded' }, /^!Launch settings were not compared .* !CloudTrail was not read: /],
    [lacking('cloudtrail:LookupEvents (what changed)'), /!CloudTrail was not read \(it was refused\)/],
    [
      { ...lacking('cloudtrail:LookupEvents (what changed)'), ...changed({ events: [WRITE] }) },
      /!CloudTrail .* in full/,
    ],
    [lacking('cloudtrail:LookupEvents (all changes)'), /!CloudTrail was not read in full/],
    [lacking('what changed'), /^!Launch settings were not compared with .* !CloudTrail was not read /],
    [UNDIAGNOSED, /^!Changes were not read: the finding has not been diagnosed\.$/],
  ])('is said of its changes (%#)', (fields, words) => {
    expect(told(changeNotes(aFinding(fields)))).toMatch(words);
  });

  const call = { at: iso(NOW), source: 'cloudtrail', text: 'A call' };
  it.each([
    [{ timeline: [call] }, /^$/],
    [{}, /^Rollcall has recorded no event/],
    [lacking('cloudtrail:LookupEvents'), /^!CloudTrail was not read \(it was refused\)/],
    [{ ...lacking('cloudtrail:LookupEvents'), timeline: [call] }, /^!CloudTrail was not read in full/],
    [lacking('logs:FilterLogEvents'), /^!The control-plane logs were not read/],
    [{ timeline: Array(60).fill(call) }, /^!Only the first and the latest/],
    [UNDIAGNOSED, /^!Events were not read/],
  ])('is said of its timeline (%#)', (fields, words) => {
    expect(told(timelineNotes(aFinding(fields)))).toMatch(words);
  });

  it.each([
    [{ causes: [], checked: ['a/b'] }, '1 rule ran and found nothing.'],
    [{ causes: [aCause({ confidence: 'possible' })], checked: ['a/b'] }, '2 rules ran and found no firm cause.'],
    [{ causes: [], ...lacking('ec2:GetConsoleOutput', ['a/b']) }, 'No rule found a cause: none could run.'],
    [{ causes: [], nextStep: { leads: [], fix: 'Look.' } }, 'No rule found a cause: none applies to it.'],
    [{ causes: [], kind: 'stale-node' }, 'No rule found a cause: none applies to it.'],
    [UNDIAGNOSED, 'The finding has not been diagnosed.'],
  ])('is said of its cause (%#)', (fields, words) => {
    expect(noCauseText(aFinding(fields))).toBe(words);
  });

  it('is not hidden behind an empty list of what was not checked', () => {
    expect(nothingUncheckedText(aFinding({ causes: [] }))).toMatch(/^Nothing was checked/);
  });

  it('includes its impact, once it has ended', () => {
    expect(findingImpactText(aFinding({ status: 'resolved' }))).toBe('before it ended, 0 of 1 joined');
  });
});

describe('the start of a failure', () => {
  it.each([
    ['has a time of its own', {}, 'Began', 14],
    ['is the sweep that opened it', { failingSince: iso(NOW) }, 'First seen', 0],
    ['is only a bound', { startUnknown: true }, 'First seen', 0],
    ['is the sweep that first missed a Node', { kind: 'left-cluster' }, 'First seen', 14],
  ])('that %s', (_, fields, label, minutes) => {
    const finding = aFinding(fields);
    expect(startOf(finding)).toEqual({ label, at: iso(minutesAgo(minutes)) });
    const line = `${label === 'Began' ? 'Since' : label}: ${iso(minutesAgo(minutes)).slice(0, 16).replace('T', ' ')} UTC`;
    expect(alertText(anAlert([finding]))).toContain(line);
  });
});
