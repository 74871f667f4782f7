import {
  OrganizationsClient,
  paginateListAccounts,
  paginateListAccountsForParent,
  paginateListOrganizationalUnitsForParent,
  type Account as RawAccount,
} from '@aws-sdk/client-organizations';
import type { Account } from '../model/schedule.js';
import { excerpt } from '../text/redact.js';
import { collect } from './pages.js';
import type { AwsSession } from './session.js';

const config = (aws: AwsSession) => ({ client: aws.client('organizations', OrganizationsClient) });

const active = (accounts: RawAccount[] = []): Account[] =>
  accounts.flatMap(({ Id, Name, State, Status }) =>
    Id && (State ?? Status ?? 'ACTIVE') === 'ACTIVE' ? { id: Id, name: Name && excerpt(Name) } : [],
  );

/** Suspended and closing accounts are left out. */
export const listOrganizationAccounts = (aws: AwsSession): Promise<Account[]> =>
  collect(paginateListAccounts(config(aws), {}), (page) => active(page.Accounts));

/** One call at a time: Organizations allows about eight a second for the whole organisation. */
export async function listAccountsBelow(aws: AwsSession, ParentId: string): Promise<Account[]> {
  const accounts = await collect(paginateListAccountsForParent(config(aws), { ParentId }), (page) =>
    active(page.Accounts),
  );
  const units = await collect(
    paginateListOrganizationalUnitsForParent(config(aws), { ParentId }),
    (page) => page.OrganizationalUnits,
  );
  for (const { Id } of units) if (Id) accounts.push(...(await listAccountsBelow(aws, Id)));
  return accounts;
}
