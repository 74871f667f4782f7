import type { Route } from '../../config/alert-settings.js';
import { ALERT_VERSION, type Alert } from '../../model/alert.js';
import { isPartlyRead } from '../../model/coverage.js';
import { SEVERITIES } from '../../model/finding.js';
import { accountLabel } from '../../model/fleet.js';
import { iso } from '../../model/time.js';
import { count, listOf } from '../../text/words.js';
import { stableKey } from '../keys.js';
import type { AccountSummary } from '../summary.js';
import { runbookLinks } from './incident.js';

const MAX_NAMED_ACCOUNTS = 5;

/** "2 a, 1 b", without the parts that count nothing. */
const tally = (parts: [number, string][]): string => parts.flatMap(([n, what]) => (n ? `${n} ${what}` : [])).join(', ');

function coverageNotes({ coverage, unswept }: AccountSummary): string[] {
  const clusters = coverage.filter(({ cluster }) => cluster !== undefined);
  const having = (status: string) => clusters.filter((row) => row.status === status).length;
  const partlyRead = clusters.filter(isPartlyRead).length;
  const blindRegions = coverage.length - clusters.length;
  const seen = tally([
    [having('full') - partlyRead, 'fully covered'],
    [partlyRead, 'partly read'],
    [having('aws-only'), 'checked through AWS only (Nodes cannot be read)'],
    [having('blind'), 'not readable'],
  ]);
  return [
    clusters.length ? `${count(clusters.length, 'cluster')}: ${seen}.` : 'No cluster was found.',
    ...(blindRegions ? [`${count(blindRegions, 'account region')} could not be read.`] : []),
    ...(unswept.length ? [`${count(unswept.length, 'account region')} not swept yet.`] : []),
  ];
}

/** What was already wrong when Rollcall first looked. It is `info` whatever it lists, so that no filter pages on it. */
export function summaryAlert(summary: AccountSummary, route: Route, now: number): Alert {
  const { accounts, findings, silenced, risks, coverage, unswept } = summary;
  const names = accounts.map(({ id, name }) => accountLabel({ account: id, accountName: name }));
  const partial = unswept.length > 0 || coverage.some(({ status }) => status !== 'full');
  const problems = findings.length + silenced.length;
  const found = [
    problems && count(problems, 'existing problem'),
    risks.length && count(risks.length, 'predicted failure'),
  ];
  const outcome = found.filter(Boolean).join(', ') || (partial ? 'not everything could be checked' : 'no problems');
  const severities = tally([
    ...SEVERITIES.map((severity): [number, string] => [
      findings.filter((f) => f.severity === severity).length,
      severity,
    ]),
    [silenced.length, 'silenced'],
  ]);
  return {
    version: ALERT_VERSION,
    dedupKey: stableKey(
      'msg',
      route.name,
      accounts,
      findings.map(({ id, since }) => [id, since]),
    ),
    type: 'summary',
    route: route.name,
    at: iso(now),
    severity: 'info',
    title: accounts.length
      ? `First sweep of ${names.length === 1 ? names[0] : count(names.length, 'account')}: ${outcome}`
      : `${count(findings.length, 'existing problem')} not reported before`,
    notes: [
      ...(names.length > 1 ? [`Accounts: ${listOf(names, MAX_NAMED_ACCOUNTS)}.`] : []),
      ...(accounts.length ? coverageNotes(summary) : []),
      ...(problems ? [`Problems: ${severities}. They send no page and no reminder unless they get worse.`] : []),
      ...(risks.length ? [`Preflight: the next node will fail in ${count(risks.length, 'group')}.`] : []),
    ],
    findings,
    findingCount: findings.length,
    ...(risks.length > 0 && { risks, riskCount: risks.length }),
    links: runbookLinks(route.runbook),
    commands: [
      ...(problems ? ['rollcall findings'] : []),
      ...(risks.length ? ['rollcall risks'] : []),
      ...(partial ? ['rollcall coverage'] : []),
    ],
  };
}

/** For `rollcall doctor --send-test`. Each destination's `testPayloads` say how it is posted. */
export function testAlert(route: Route, now: number): Alert {
  return {
    version: ALERT_VERSION,
    dedupKey: stableKey('msg', route.name, 'test', now),
    type: 'test',
    route: route.name,
    at: iso(now),
    severity: 'info',
    title: `Rollcall test alert for route ${route.name}`,
    notes: ['Someone ran rollcall doctor --send-test. No action is needed.'],
    findings: [],
    findingCount: 0,
    links: runbookLinks(route.runbook),
    commands: [],
  };
}
