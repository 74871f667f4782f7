import { listAccountsBelow, listOrganizationAccounts } from '../aws/organizations.js';
import { type AwsSession, openSession } from '../aws/session.js';
import type { FleetSettings } from '../config/fleet-settings.js';
import { type Scope, scopeKey } from '../model/fleet.js';
import type { Account, ScopeRecord } from '../model/schedule.js';
import { MINUTE_MS, SECOND_MS } from '../model/time.js';
import { getAccountList, saveAccountList } from '../store/accounts.js';
import type { DispatchPorts } from './ports.js';

const ACCOUNTS_REFRESH_MS = 15 * MINUTE_MS;
const LISTING_BUDGET_MS = 30 * SECOND_MS;

type Selection = NonNullable<FleetSettings['organization']>;

/** The organisation's active accounts that the settings select. */
export async function selectAccounts(aws: AwsSession, { units, include, exclude }: Selection): Promise<Account[]> {
  const all = await listOrganizationAccounts(aws);
  // Whoever can list the organisation is in it, so an empty list is a broken answer, and would retire every scope.
  if (all.length === 0) throw new Error('Organizations listed no account.');
  const chosen = new Set(include);
  for (const unit of units) for (const { id } of await listAccountsBelow(aws, unit)) chosen.add(id);
  return all.filter(({ id }) => (units.length === 0 || chosen.has(id)) && !exclude.includes(id));
}

export const namedAccounts = ({ accounts = [] }: FleetSettings): Account[] =>
  accounts.map((account) => (typeof account === 'string' ? { id: account } : account));

/** Without an organisation: those that are named, or else the one that Rollcall is deployed in. */
export const ownAccounts = ({ settings, home }: DispatchPorts): Account[] =>
  settings.accounts?.length ? namedAccounts(settings) : [{ id: home.account, name: home.accountName }];

/** When the organisation cannot be listed, the last list goes on being swept. */
export async function currentAccounts(ports: DispatchPorts, errors: unknown[]): Promise<Account[]> {
  const { settings, home, table, aws } = ports;
  if (!settings.organization) return ownAccounts(ports);

  const now = table.clock.now();
  const selection = JSON.stringify(settings.organization);
  let list = await getAccountList(table);
  if (list?.selection !== selection || now - list.listedAt >= ACCOUNTS_REFRESH_MS) {
    try {
      const session = openSession(aws, { region: home.region, deadlineAt: now + LISTING_BUDGET_MS });
      list = { accounts: await selectAccounts(session, settings.organization), listedAt: now, selection };
      await saveAccountList(table, list);
    } catch (error) {
      if (!list) throw error;
      errors.push(error);
    }
  }
  return [...namedAccounts(settings), ...list.accounts];
}

export function scopesOf(
  { id, name }: Account,
  records: ReadonlyMap<string, ScopeRecord>,
  { settings, home }: DispatchPorts,
): Scope[] {
  let regions = settings.regions ?? [home.region];
  if (regions === 'all') {
    const enabled = records.get(scopeKey({ account: id, region: home.region }))?.enabledRegions;
    // Until they are known, the regions that were swept under another setting stay.
    regions = enabled ?? [
      home.region,
      ...[...records.values()].filter(({ scope }) => scope.account === id).map(({ scope }) => scope.region),
    ];
  }
  return regions
    .filter((region) => !settings.deniedRegions.includes(region))
    .map((region) => ({ partition: home.partition, account: id, accountName: name, region }));
}
