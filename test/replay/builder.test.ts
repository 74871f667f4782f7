import { expect, it } from 'vitest';
import { FleetBuilder } from '../../shared/replay/builder/fleet.js';
import { fleetSchema } from '../../shared/replay/fleet-schema.js';
import { aFleet, scanFleet } from '../support/fleet.js';

// A fault in the builder's healthy default would show up as a cause here, and would mislead every test built on it.
it.each([
  ['managed', {}, undefined],
  ['managed', { authenticationMode: 'CONFIG_MAP' }, 'bottlerocket'],
  ['auto-scaling', { version: '1.30' }, 'al2'],
  ['karpenter', {}, undefined],
  ['auto-mode', {}, undefined],
  ['none', {}, undefined],
  ['kops', { flavour: 'kops' }, undefined],
  ['none', { flavour: 'cluster-api' }, undefined],
])('builds a %s group in a cluster %j with nothing to blame', async (kind, options, image) => {
  const { fleet, cluster, ago } = aFleet('none', options);
  const group = cluster.group('tried', { kind, image });
  group.grow(2);
  expect(fleetSchema.safeParse(fleet.file).error).toBeUndefined();
  expect(await scanFleet(fleet)).toMatchObject({ findings: [], coverage: [{ status: 'full', matched: 4 }] });

  const { id } = group.launch(ago(10)).boot();
  expect((await scanFleet(fleet)).findings).toMatchObject([
    { kind: 'never-registered', instances: [{ id }], causes: [] },
  ]);
});

it('runs planned steps in order, each at its own time', () => {
  const fleet = new FleetBuilder(0);
  const ran = [];
  fleet.after(3000, () => ran.push(fleet.now));
  fleet.after(1000, () => fleet.after(1000, () => ran.push(fleet.now)));
  fleet.after(5000, () => ran.push(fleet.now));
  fleet.advanceTo(4000);
  expect(ran).toEqual([2000, 3000]);
  expect(fleet.file.now).toBe('1970-01-01T00:00:04Z');
});

it('gives 10,000 machines addresses and ids of their own, which a scan matches', async () => {
  const { fleet, workers } = aFleet('karpenter');
  expect(new Set(workers.grow(10_000).map(({ id }) => id)).size).toBe(10_000);
  expect(await scanFleet(fleet)).toMatchObject({ findings: [], coverage: [{ matched: 10_002 }] });
});
