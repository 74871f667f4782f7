// What a finding claims, from a fleet file to the terminal and the alert.
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, it } from 'vitest';
import { iso } from '../../shared/model/time.js';
import { changeNotes, timelineNotes, unreadChangesText } from '../../shared/model/unknowns.js';
import { findingMarkdown } from '../../shared/terminal/finding-markdown.js';
import { saved } from '../functions/cli/support.js';
import { rollcall } from '../support/cli.js';
import { aFleet, scanFleet, watch } from '../support/fleet.js';
import { hostFailed, nodeDeleted, unmapped, withBusyTemplate, withoutCloudTrail } from '../support/partly-known.js';

const explained = async ({ fleet, machine }) =>
  stripVTControlCharacters((await rollcall(`explain ${machine.id} --fleet`, saved(fleet))).out).replace(/\s+/g, ' ');
const findingIn = async ({ fleet }) => (await scanFleet(fleet)).findings[0];
const statusesOf = ({ boots }) => boots[0].stages.map(({ status }) => status);

describe('CloudTrail that was not read', () => {
  it.each(['AccessDeniedException', 'ThrottlingException'])('is said in every view: %s', async (error) => {
    const parts = withoutCloudTrail(error);
    const text = await explained(parts);
    expect(text).toMatch(/Timeline .* CloudTrail was not read \(.* Cause .* Changed .* CloudTrail was not read \(/);
    expect(text).not.toContain('no change');
    expect((await rollcall('scan --fleet', saved(parts.fleet))).out).toMatch(/Changed.* CloudTrail was not read/);
    expect(findingMarkdown(await findingIn(parts)).match(/CloudTrail was not read/g)).toHaveLength(2);
  });

  it('is said in the alert, and no longer once it has been read', async () => {
    const { fleet, workers, cluster, fail } = aFleet();
    const { run, messages, findings } = await watch(fleet);
    const mend = fail('cloudtrail:LookupEvents', 'AccessDeniedException');
    cluster.unmap(workers.template.role);
    workers.launch().boot();
    await run(8);
    expect(messages.at(-1).text).toMatch(/^Last change: CloudTrail was not read/m);
    mend();
    await run(66);
    expect(unreadChangesText((await findings())[0])).toBeUndefined();
  });

  it("is said of the findings that the sweep's budget did not reach", async () => {
    const { fleet, cluster, ago } = withBusyTemplate();
    for (const name of ['a', 'b', 'c']) cluster.group(name).launch(ago(9)).boot();
    const texts = (await scanFleet(fleet)).findings.map(unreadChangesText);
    expect(texts).toContainEqual(expect.stringMatching(/^CloudTrail was not read \(this sweep reached its limit/));
  });

  it('is still said when later diagnoses no longer look for changes', async () => {
    const { fleet, cluster, workers } = withBusyTemplate();
    cluster.map(workers.template.role);
    const { run, findings } = await watch(fleet);
    await run(35);
    expect(changeNotes((await findings())[0]).at(-1).text).toMatch(/^CloudTrail was not read in full \(the account/);
  });

  it('is said of an instance with more calls than are read', async () => {
    const parts = unmapped();
    const gaps = async () => timelineNotes(await findingIn(parts)).filter(({ text }) => text.includes('CloudTrail'));
    expect(await gaps()).toEqual([]);
    for (let i = 0; i < 80; i++) parts.machine.called('sts:GetCallerIdentity', { at: parts.ago(5) + i * 1000 });
    expect(await gaps()).toMatchObject([{ text: expect.stringContaining('not read in full') }]);
  });
});

describe('a node that joined', () => {
  it('has a boot that succeeded, and then the failure of its host', async () => {
    const parts = hostFailed();
    const finding = await findingIn(parts);
    expect(finding.causes[0].rule).toBe('node/host-impaired');
    expect(new Set(statusesOf(finding))).toEqual(new Set(['passed']));
    const text = await explained(parts);
    expect(text).toMatch(/0 of 1 working.* ✓ Launch .* ✓ Ready .* ✗ Stopped being Ready after it joined/);
    expect(text).toMatch(/registered .* began to fail the system status check .* Ready=Unknown/);
    expect(text).not.toMatch(/not reached|failed here/);
  });

  it('failed at the last stage if it was never Ready', async () => {
    const parts = aFleet();
    const at = parts.ago(19);
    parts.workers.launch(parts.ago(20)).join(at).condition('Ready', 'False', 'KubeletNotReady', at);
    expect(statusesOf(await findingIn(parts))).toEqual([...Array(6).fill('passed'), 'failed']);
  });

  it('is not said to have been Ready when the sweeps saw it wait until its host died', async () => {
    const { fleet, workers } = aFleet();
    const { run, findings } = await watch(fleet);
    const machine = workers.launch().join(fleet.now).condition('Ready', 'False', 'KubeletNotReady', fleet.now);
    await run(12);
    machine.condition('Ready', 'Unknown', 'NodeStatusUnknown', fleet.now);
    await run(70);
    expect(statusesOf((await findings())[0]).at(-1)).toBe('unknown');
  });

  it.each([
    ['fell silent in its first minutes', 28, {}, 'unknown'],
    ['was never initialized by Karpenter', 20, { 'karpenter.sh/registered': 'true' }, 'unknown'],
    ['was initialized', 28, { 'karpenter.sh/registered': 'true', 'karpenter.sh/initialized': 'true' }, 'passed'],
  ])('is judged by its Node alone if that %s', async (_, silentFor, labels, status) => {
    const parts = aFleet();
    const machine = parts.workers.launch(parts.ago(31)).join(parts.ago(30));
    machine.condition('Ready', 'Unknown', 'NodeStatusUnknown', parts.ago(silentFor));
    Object.assign(machine.node.metadata.labels, labels);
    expect(statusesOf(await findingIn(parts)).at(-1)).toBe(status);
  });
});

describe('a start that nothing records', () => {
  it('is when the failure was first seen, in the terminal and in Markdown', async () => {
    const parts = nodeDeleted();
    expect(await explained(parts)).toMatch(/Since an unknown time; .* First seen Just now/);
    expect(findingMarkdown(await findingIn(parts))).not.toContain('Began');
  });

  it('is that in the alert, and in the message that ends it', async () => {
    const { fleet, old } = aFleet();
    const { run, messages } = await watch(fleet);
    old.leave();
    await run(15);
    expect(messages.at(-1).text).toMatch(/^First seen: /m);
    old.join();
    await run(40);
    expect(messages.at(-1).text).toMatch(/It was first seen at .* and ended \d+ min later/);
  });

  const tainted = (taint) => (machine) => Object.assign(machine.node.spec, { taints: [taint], unschedulable: true });
  const DRAIN = { key: 'karpenter.sh/disrupted', effect: 'NoSchedule' };
  it.each([
    [
      'a kubelet that is too old',
      (machine) => Object.assign(machine.node.status.nodeInfo, { kubeletVersion: 'v1.28.1' }),
      true,
    ],
    ['a drain with no date', tainted(DRAIN), true],
    ['a drain with a date', (machine, at) => tainted({ ...DRAIN, timeAdded: iso(at) })(machine), undefined],
  ])('is marked for %s', async (_, change, startUnknown) => {
    const { fleet, old, ago } = aFleet();
    change(old, ago(1));
    const { run, findings } = await watch(fleet);
    if ((await findings()).length === 0) await run(126);
    expect((await findings()).map((finding) => finding.startUnknown)).toEqual([startUnknown]);
  });
});

it('keeps an update that has ended, as one that has ended', async () => {
  const { fleet, region, workers, ago } = aFleet();
  const [, group] = region.data.eks.nodegroups;
  group.status = 'UPDATING';
  workers.launch(ago(9));
  const { run, findings } = await watch(fleet);
  group.status = 'ACTIVE';
  await run(6);
  expect((await findings())[0].changes.updates).toEqual(['Node group workers (1.33) was being updated.']);
});
