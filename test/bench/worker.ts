import { Instance$ } from '@aws-sdk/client-ec2';
import pLimit from 'p-limit';
import { FleetBuilder } from '../../shared/replay/builder/fleet.js';
import { addScope, requestSweep } from '../../shared/store/scopes.js';
import { aLifetime } from '../integration/support/processes.js';
import { xmlWriter } from '../support/aws-wire.js';
import { startAuditProcess } from './audit-process.js';
import { addCluster } from './reference-fleet.js';

/** Sweeps a healthy scope whose clusters have these sizes, several times over. Returns what each sweep cost. */
async function sweepOverHttp({ sizes, sweeps, delayMs = 0, otherScopes = 0, afreshLast = false }) {
  const lifetime = aLifetime();
  const region = new FleetBuilder(Date.now()).account().region();
  const groups = sizes.map((nodes, i) => addCluster(region, i, nodes));
  const { table, logged, sweep } = await startAuditProcess(lifetime, region, { delayMs });
  const others = Array.from({ length: otherScopes }, (_, i) => String(200_000_000_000 + i));
  await pLimit(8).map(others, (account) => addScope(table, { ...region.scope, account }));

  const costs = [];
  while (costs.length < sweeps) {
    if (afreshLast && costs.length === sweeps - 1) await requestSweep(table, region.scope);
    const { cost, coverage } = await sweep();
    const matched = coverage.map((row) => (row.detail ? undefined : row.matched));
    if (String(matched) !== String(sizes))
      throw new Error(`The sweep did not match every node: ${JSON.stringify(coverage)}`);
    costs.push(cost);
  }
  await lifetime.stop();
  const machine = groups[0]?.machines[0];
  return {
    costs,
    logBytes: logged.bytes / sweeps,
    objectBytes: machine && {
      instance: xmlWriter(Instance$)(machine.instance).length,
      node: JSON.stringify(machine.node).length,
    },
  };
}

export async function memory() {
  const large = await sweepOverHttp({ sizes: [5000], sweeps: 3, afreshLast: true });
  const last = large.costs.at(-1);
  const seconds = ({ cpuMs }) => `${(cpuMs / 1000).toFixed(1)} s`;
  const typical = async (otherScopes) =>
    (await sweepOverHttp({ sizes: [50, 50, 50], sweeps: 10, otherScopes })).costs.at(-1).peakMb.toFixed(0);
  return [
    ['An instance as XML, and a Node as JSON', `${large.objectBytes.instance} and ${large.objectBytes.node} bytes`],
    ['Peak resident memory, 5,000 nodes, over three sweeps (target 400 MB)', `${last.peakMb.toFixed(0)} MB`],
    ['CPU time of the first, in a new process', seconds(large.costs[0])],
    ['Of the second, which uses what the first described (target 3 s)', seconds(large.costs[1])],
    ['Of the third, which reads everything afresh (target 3 s)', seconds(last)],
    ['Peak for 150 nodes, in a fleet of 1,020 scopes', `${await typical(1019)} MB`],
    ['The same scope, in a fleet of 10,200', `${await typical(10_199)} MB`],
  ];
}
