// How many index items `GET /findings` reads with many findings stored: npx tsx test/bench/findings-api.ts [COUNT]
import '../support/fence.mjs';
import { BatchWriteCommand } from '@aws-sdk/lib-dynamodb';
import { createHandler } from '../../functions/api/handler.js';
import { localGateway } from '../../functions/cli/dashboard/gateway.js';
import { silentObservers } from '../../functions/local/invocation.js';
import { apiClient } from '../../shared/api/client.js';
import { chunks } from '../../shared/aws/pages.js';
import { listedOf } from '../../shared/model/listed-finding.js';
import { iso } from '../../shared/model/time.js';
import { startEmbeddedTable } from '../../shared/store/embedded.js';
import { findingKey, orderOf } from '../../shared/store/findings.js';
import { FORMAT } from '../../shared/store/layout.js';
import { aFinding, minutesAgo, steppedClock } from '../support/builders.js';

const total = Number(process.argv[2] ?? 100_000);
const table = await startEmbeddedTable(steppedClock());

/** One a minute over 200 clusters, and one in a hundred still open. A list never reads the evidence, so it is left out. */
function itemOf(n: number) {
  const openedAt = iso(minutesAgo(n + 30));
  const ending = n % 100 === 0 ? {} : { status: 'resolved', resolvedAt: iso(minutesAgo(n)) };
  const finding = aFinding({ id: `f-${n}`, cluster: `c${n % 200}`, firstSeenAt: openedAt, openedAt, ...ending });
  const { id, status, cluster } = finding;
  return { ...findingKey(id), format: FORMAT, listed: listedOf(finding), status, cluster, order: orderOf(finding) };
}

for (const batch of chunks([...Array(total).keys()], 25)) {
  const puts = batch.map((n) => ({ PutRequest: { Item: itemOf(n) } }));
  await table.documents.send(new BatchWriteCommand({ RequestItems: { [table.name]: puts } }));
}

let itemsRead = 0;
table.documents.middlewareStack.add(
  (next) => async (args) => {
    const result = await next(args);
    itemsRead += result.output.ScannedCount ?? 0;
    return result;
  },
  { step: 'initialize' },
);

const api = apiClient(localGateway(createHandler({ table, ...silentObservers() }), 'bench'));
console.log(`${total} findings stored\n\n| Query | Answered | Items read |\n| --- | --- | --- |`);
for (const query of [
  { status: 'open' },
  { status: 'resolved' },
  { status: 'resolved', limit: 200 },
  { cluster: 'c7' },
  {},
  { status: 'resolved', until: iso(minutesAgo(total / 2)) },
  { since: iso(minutesAgo(10)) },
  { instance: 'i-0nowhere' },
]) {
  itemsRead = 0;
  const { items, cursor } = await api.get('/findings', query);
  const asked = decodeURIComponent(String(new URLSearchParams(query))) || 'none';
  console.log(`| ${asked} | ${items.length}${cursor ? ' and a cursor' : ''} | ${itemsRead} |`);
}
await table.stop();
