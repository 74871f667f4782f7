import pLimit from 'p-limit';
import type { Check } from '../model/check.js';
import { type Coverage, isGap } from '../model/coverage.js';
import { accountLabel, type Scope, scopeKey } from '../model/fleet.js';
import type { FleetProbe, ScopeProbe } from '../model/probe.js';
import { attempt, type Missing, outsideNamespaces } from '../model/reading.js';
import { count, listOf } from '../text/words.js';

/** A new account may run as few as ten Lambdas at once, and the sweeps need some. */
const PROBES_AT_ONCE = 4;

export type DeployedFunction = 'dispatch' | 'audit' | 'notify' | 'deliver';

export interface DoctorPorts {
  invoke<T>(name: DeployedFunction, event: object): Promise<T>;
  onProgress?(done: number, total: number): void;
}

/** Checks a deployment from the inside: each function reports what its own role can do. */
export async function checkDeployment({ invoke, onProgress }: DoctorPorts, sendTest: boolean): Promise<Check[]> {
  const ask = <T>(name: DeployedFunction, check: object) => attempt('lambda:Invoke', () => invoke<T>(name, { check }));
  const fleet = await ask<FleetProbe>('dispatch', {});
  const limit = pLimit(PROBES_AT_ONCE);
  const probed = new Set<string>();
  const answers: { scope: Scope; checks: Check[]; whole: boolean }[] = [];

  async function probe(scope: Scope): Promise<void> {
    if (probed.has(scopeKey(scope))) return;
    probed.add(scopeKey(scope));
    const answer = await limit(() => ask<ScopeProbe>('audit', { scope }));
    const checks = answer.ok
      ? [...answer.value.coverage.map(coverageCheck), ...(answer.value.checks ?? [])]
      : [unreachable('audit', answer, `${accountLabel(scope)} ${scope.region}`)];
    answers.push({
      scope,
      checks,
      whole: answer.ok && answer.value.coverage.every(({ cluster }) => cluster !== undefined),
    });
    onProgress?.(answers.length, probed.size);
    if (answer.ok) await Promise.all((answer.value.regions ?? []).map((region) => probe({ ...scope, region })));
  }
  if (fleet.ok) await Promise.all(fleet.value.scopes.map(probe));

  answers.sort((a, b) => scopeKey(a.scope).localeCompare(scopeKey(b.scope)));
  const accounts = [...new Set(answers.map(({ scope }) => scope.account))].flatMap((account) => {
    const own = answers.filter(({ scope }) => scope.account === account);
    const readable = own.filter(({ whole }) => whole).map(({ scope }) => scope);
    const [first] = readable;
    const detail = `The member role works in ${listOf(readable.map(({ region }) => region))}.`;
    // A role that cannot be assumed is one problem, not one for each region.
    const checks = new Map(own.flatMap((answer) => answer.checks).map((check) => [check.subject, check]));
    return [...(first ? [{ subject: accountLabel(first), status: 'ok' as const, detail }] : []), ...checks.values()];
  });

  const alerts = await Promise.all(
    (['notify', 'deliver'] as const).map(async (name) => {
      const answer = await ask<Check[]>(name, { sendTest });
      return answer.ok ? answer.value : unreachable(name, answer);
    }),
  );
  return [...(fleet.ok ? fleet.value.checks : [unreachable('dispatch', fleet)]), ...accounts, ...alerts.flat()];
}

function coverageCheck(row: Coverage): Check {
  const place = row.reason === 'role-not-assumable' ? accountLabel(row) : `${accountLabel(row)} ${row.region}`;
  const subject = row.cluster === undefined ? place : `${place} ${row.cluster}`;
  const confined = row.confinedTo ? ` ${outsideNamespaces(row.confinedTo)}` : '';
  if (!isGap(row))
    return { subject, status: 'ok', detail: `Fully covered: ${count(row.matched, 'node')} matched.${confined}` };
  return {
    subject,
    status: 'problem',
    detail: `${row.status}${row.reason ? ` (${row.reason})` : ''}. ${row.detail}`,
    fix: row.fix,
  };
}

const unreachable = (name: DeployedFunction, { kind, reason }: Missing, subject = `The ${name} function`): Check => ({
  subject,
  status: 'problem',
  detail: reason,
  fix:
    kind === 'denied'
      ? "In the account that Rollcall is deployed in, attach the stack's operator policy to your role."
      : `For details, read the ${name} function's log in the account that Rollcall is deployed in.`,
});
