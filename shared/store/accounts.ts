import type { Account } from '../model/schedule.js';
import type { Key } from './layout.js';
import { getItem, type Item, type Table } from './table.js';
import { updateItem } from './update.js';

const KEY: Key = { pk: 'organization', sk: 'accounts' };

export interface AccountList {
  accounts: Account[];
  listedAt: number;
  /** The settings that it was listed for, so that a new configuration takes effect at once. */
  selection: string;
}

export const getAccountList = (table: Table): Promise<AccountList | undefined> =>
  getItem<Item & AccountList>(table, KEY);

export const saveAccountList = (table: Table, list: AccountList): Promise<boolean> =>
  updateItem(table, KEY, { ...list });
