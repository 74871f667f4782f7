import { gunzipSync, gzipSync } from 'node:zlib';
import { DeleteCommand } from '@aws-sdk/lib-dynamodb';
import { isRiskType } from '../model/alert.js';
import type {
  Incident,
  OutboxMessage,
  RiskBurst,
  RiskNotice,
  SummaryLog,
  SuppressedFinding,
} from '../model/incident.js';
import { FORMAT_OF, type Key } from './layout.js';
import { getItem, type Item, queryPartition, type Table } from './table.js';
import { updateItem } from './update.js';

const PARTITION = 'alerts';

type AlertItem = Item & {
  incident?: Incident;
  revision?: number;
  held?: SuppressedFinding;
  unsent?: OutboxMessage;
  /** After a rollback, a notify that knows no risks would publish an `unsent` one to the alert topic. */
  unsentRisk?: OutboxMessage;
  summarised?: SummaryLog;
  notice?: RiskNotice;
  bursts?: Record<string, RiskBurst>;
  /** Gzipped JSON, in place of any of those. */
  packed?: Uint8Array;
};

/** Notify's state between runs, read with one query. It follows each write that succeeds, and skips one that changes nothing. */
export interface AlertStore {
  readonly readAt: number;
  readonly incidents: ReadonlyMap<string, Incident>;
  /** By finding id. */
  readonly suppressed: ReadonlyMap<string, SuppressedFinding>;
  readonly outbox: ReadonlyMap<string, OutboxMessage>;
  readonly summaryLog: SummaryLog | undefined;
  /** By risk id. */
  readonly notices: ReadonlyMap<string, RiskNotice>;
  readonly bursts: Readonly<Record<string, RiskBurst>>;
  /** It is sure to match the table, and is large enough for the next run to gain by not reading it again. */
  isWorthKeeping(): boolean;
  /** Whether it is stored just so. */
  hasIncident(incident: Incident): boolean;
  /** Throws if another run has changed the incident since it was read. */
  putIncident(incident: Incident): Promise<void>;
  removeIncident(id: string): Promise<void>;
  putSuppressed(finding: SuppressedFinding): Promise<void>;
  removeSuppressed(id: string): Promise<void>;
  putInOutbox(message: OutboxMessage): Promise<void>;
  removeFromOutbox(id: string): Promise<void>;
  putSummaryLog(log: SummaryLog): Promise<void>;
  putNotice(notice: RiskNotice): Promise<void>;
  removeNotice(id: string): Promise<void>;
  putBursts(bursts: Record<string, RiskBurst>): Promise<void>;
}

/** DynamoDB's items hold 400 KB, and take less than their JSON does. */
const MAX_PLAIN_BYTES = 390_000;
/** With fewer findings than this, reading the store again costs a few units. */
const MIN_KEPT_FINDINGS = 100;

const unpacked = ({ packed, ...item }: AlertItem): AlertItem =>
  packed ? { ...JSON.parse(gunzipSync(packed).toString()), ...item } : item;

/** A value that has outgrown its item is compressed. Unstored, an incident could never send again, or close. */
function fitted(name: keyof AlertItem, value: object): Record<string, unknown> {
  const json = JSON.stringify({ [name]: value });
  return Buffer.byteLength(json) > MAX_PLAIN_BYTES
    ? { [name]: undefined, packed: gzipSync(json), format: FORMAT_OF.oversized }
    : { [name]: value, packed: undefined };
}

/** As stored: a field that is undefined is one that is absent, and their order does not matter. */
function isSame(a: unknown, b: unknown): boolean {
  if (a === b || typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  const [left, right] = [a, b] as [Record<string, unknown>, Record<string, unknown>];
  for (const key in left) if (!isSame(left[key], right[key])) return false;
  for (const key in right) if (right[key] !== undefined && !(key in left)) return false;
  return true;
}

const keyOf = (type: string, id: string) => ({ pk: PARTITION, sk: `${type}#${id}` });

/** One that has closed is not kept. */
export async function getIncident(table: Table, id: string): Promise<Incident | undefined> {
  const item = await getItem<AlertItem>(table, keyOf('incident', id));
  return item && unpacked(item).incident;
}

export async function openAlertStore(table: Table): Promise<AlertStore> {
  const readAt = table.clock.now();
  const items = (await queryPartition<AlertItem>(table, PARTITION, { ConsistentRead: true })).map(unpacked);
  const incidents = new Map<string, Incident>();
  const revisions = new Map<string, number | undefined>();
  const suppressed = new Map<string, SuppressedFinding>();
  const outbox = new Map<string, OutboxMessage>();
  const notices = new Map<string, RiskNotice>();
  for (const item of items) {
    if (item.notice) notices.set(item.notice.subject.id, item.notice);
    if (item.incident) {
      incidents.set(item.incident.id, item.incident);
      revisions.set(item.incident.id, item.revision);
    }
    if (item.held) suppressed.set(item.held.subject.id, item.held);
    const unsent = item.unsent ?? item.unsentRisk;
    if (unsent) outbox.set(unsent.id, unsent);
  }

  let summaryLog = items.find((item) => item.summarised)?.summarised;
  let bursts = items.find((item) => item.bursts)?.bursts ?? {};
  let isInDoubt = false;

  /** A write that fails may still have been made. */
  const doubting = (error: unknown): never => {
    isInDoubt = true;
    throw error;
  };
  const put = (key: Key, name: keyof AlertItem, value: object) =>
    updateItem(table, key, fitted(name, value)).catch(doubting);
  const remover = (type: string, from: Map<string, unknown>) => async (id: string) => {
    await table.documents.send(new DeleteCommand({ TableName: table.name, Key: keyOf(type, id) })).catch(doubting);
    from.delete(id);
  };
  const hasIncident = (incident: Incident) => isSame(incident, incidents.get(incident.id));

  return {
    readAt,
    incidents,
    suppressed,
    outbox,
    notices,
    get summaryLog() {
      return summaryLog;
    },
    get bursts() {
      return bursts;
    },
    isWorthKeeping: () =>
      !isInDoubt &&
      [...incidents.values()].reduce((sum, { members }) => sum + members.length, suppressed.size + notices.size) >=
        MIN_KEPT_FINDINGS,
    hasIncident,
    async putIncident(incident) {
      if (hasIncident(incident)) return;
      const read = revisions.get(incident.id);
      const revision = (read ?? 0) + 1;
      const unchanged = read
        ? { expression: '#revision = :read', values: { ':read': read } }
        : { expression: 'attribute_not_exists(#pk)' };
      const attributes = { ...fitted('incident', incident), revision };
      if (!(await updateItem(table, keyOf('incident', incident.id), attributes, unchanged).catch(doubting)))
        doubting(new Error(`Incident ${incident.id} was changed by another run.`));
      incidents.set(incident.id, incident);
      revisions.set(incident.id, revision);
    },
    async putSuppressed(entry) {
      const { id } = entry.subject;
      if (isSame(entry, suppressed.get(id))) return;
      await put(keyOf('held', id), 'held', entry);
      suppressed.set(id, entry);
    },
    async putInOutbox(unsent) {
      await put(
        keyOf('unsent', unsent.id),
        isRiskType(unsent.message.attributes.type) ? 'unsentRisk' : 'unsent',
        unsent,
      );
      outbox.set(unsent.id, unsent);
    },
    async putSummaryLog(log) {
      await put(keyOf('summarised', 'accounts'), 'summarised', log);
      summaryLog = log;
    },
    async putNotice(notice) {
      const { id } = notice.subject;
      if (isSame(notice, notices.get(id))) return;
      await put(keyOf('risk', id), 'notice', notice);
      notices.set(id, notice);
    },
    async putBursts(next) {
      await put(keyOf('bursts', 'risks'), 'bursts', next);
      bursts = next;
    },
    async removeIncident(id) {
      await remover('incident', incidents)(id);
      revisions.delete(id);
    },
    removeNotice: remover('risk', notices),
    removeSuppressed: remover('held', suppressed),
    removeFromOutbox: remover('unsent', outbox),
  };
}
