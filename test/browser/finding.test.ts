import { describe, expect, it } from 'vitest';
import { STAGES } from '../../shared/model/finding.js';
import { iso } from '../../shared/model/time.js';
import { aFindingFrom, resolved } from '../support/api.js';
import { aCause, aCoverageRow, INSTANCE_ID, minutesAgo } from '../support/builders.js';
import { aFleet, watch } from '../support/fleet.js';
import { hostFailed, nodeDeleted, unmapped, withoutCloudTrail } from '../support/partly-known.js';
import { eventually, useDashboard } from './dashboard.js';

const NEW_AMI = 'amazon-eks-node-al2023-x86_64-standard-1.33-v20261101';

/** Machines of a new AMI fail, beside so many of the old one that joined in the same minutes. */
function newImage(controls) {
  const parts = aFleet('karpenter');
  const { workers, ago } = parts;
  workers.grow(2);
  for (let i = 0; i < controls; i++) workers.launch(ago(8)).join(ago(7));
  workers.template.imageId = workers.registerImage(NEW_AMI);
  for (let i = 0; i < 6; i++) workers.launch(ago(9)).boot();
  return parts;
}

function heldByTaint() {
  const parts = aFleet();
  const machine = parts.workers.launch(parts.ago(40)).join(parts.ago(39));
  machine.node.spec.taints = [{ key: 'efs.csi.aws.com/agent-not-ready', effect: 'NoExecute' }];
  return parts;
}

const FLEETS = {
  unmapped,
  denied: withoutCloudTrail,
  host: hostFailed,
  deleted: nodeDeleted,
  lead: () => newImage(0),
  pattern: () => newImage(8),
  taint: heldByTaint,
};
const RELEASED_STATUSES = ['failed', 'not-reached', 'passed', 'not-reached', 'not-reached', 'passed', 'not-reached'];

const ui = useDashboard(async (api) => {
  for (const [name, build] of Object.entries(FLEETS)) {
    const [finding] = await (await watch(build().fleet)).findings();
    await api.save({ ...finding, id: `f-${name}` });
  }
  await api.swept([aCoverageRow(), aCoverageRow({ cluster: 'dark', status: 'blind', reason: 'denied' })]);
  await api.save(
    aFindingFrom(5, { id: 'f-dark', cluster: 'dark' }),
    { ...resolved(aFindingFrom(50, { id: 'f-gone' })), resolution: 'terminated' },
    aFindingFrom(5, { id: 'f-undiagnosed', causes: [] }),
    aFindingFrom(5, {
      id: 'f-released',
      kind: 'not-ready',
      boots: [{ instance: INSTANCE_ID, stages: STAGES.map((stage, i) => ({ stage, status: RELEASED_STATUSES[i] })) }],
    }),
    aFindingFrom(5, {
      id: 'f-predicted',
      causes: [aCause({ evidence: Array.from({ length: 40 }, (_, i) => `Line ${i}`) })],
      predicted: { risk: 'r-1', rule: 'auth/role-not-mapped', since: iso(minutesAgo(120)) },
    }),
    resolved(aFindingFrom(50, { id: 'f-resolved', criticalBecause: 'the group has no working node' })),
  );
});

const show = (name) => ui.open(`/findings/f-${name}`);
const textOf = (title) => ui.card(title).innerText();
const factOf = (name) => ui.page.locator('dl > div', { has: ui.page.getByText(name, { exact: true }) }).locator('dd');
const steps = () => ui.page.locator('.stages li').evaluateAll((all) => all.map((step) => step.className));
async function bottomOf(target) {
  const { y, height } = await target.boundingBox();
  return y + height;
}

describe('what is not known', () => {
  it('says that CloudTrail was not read, where it would say that nothing changed', async () => {
    await show('unmapped');
    expect(await textOf('What changed')).toMatch(/settings were not compared.*CloudTrail showed no change/s);
    await show('denied');
    await eventually(() => textOf('What changed')).toContain('CloudTrail was not read (AccessDeniedException');
    expect(await textOf('What changed')).not.toMatch(/no change/i);
    expect(await textOf('Timeline')).toContain('CloudTrail was not read');
  });

  it('gives no all-clear for a finding that was not diagnosed', async () => {
    await show('undiagnosed');
    for (const title of ['Cause unknown', 'What changed', 'Timeline', 'Not checked'])
      expect(await textOf(title)).toContain('has not been diagnosed');
  });

  it('shows a boot that succeeded, and then the failure of its host', async () => {
    await show('host');
    await eventually(steps).toEqual([...Array(7).fill('passed'), 'failed']);
    expect(await ui.page.locator('.stages .failed b').textContent()).toBe('Stopped being Ready');
    expect(await factOf('Impact').textContent()).toBe('0 of 1 working');
  });

  it('tells that story of a finding that the first release stored', async () => {
    await show('released');
    await eventually(steps).toEqual([...Array(6).fill('passed'), 'unknown', 'failed']);
  });

  it('says "First seen" when the start is unknown, and "Began" only when it is known', async () => {
    await show('deleted');
    expect(await factOf('First seen').textContent()).toMatch(/ago$/);
    expect(await factOf('Began').count()).toBe(0);
    await show('host');
    expect(await factOf('Began').locator('time').getAttribute('datetime')).toBe(iso(aFleet().ago(20)));
  });

  it('does not give the impact of a resolved finding as the present one', async () => {
    await show('resolved');
    expect(await factOf('Impact').textContent()).toBe('before it ended, 0 of 1 joined');
    expect(await factOf('Was critical because').count()).toBe(1);
  });

  it('calls a finding closed, and not resolved, when its fix was never seen to work', async () => {
    await show('gone');
    expect(await ui.page.locator('main .badge').textContent()).toContain('Closed: instances gone, fix unverified');
  });

  it('says that an open finding may be out of date while its cluster cannot be audited', async () => {
    const notice = ui.page.getByText('as it was last seen');
    await show('dark');
    expect(await notice.textContent()).toContain('its cluster cannot be audited now');
    await show('predicted');
    await factOf('Predicted').waitFor();
    await ui.settled();
    expect(await notice.count()).toBe(0);
  });
});

describe('what an engineer on call needs', () => {
  it.each([
    ['a laptop', { width: 1280, height: 650 }, 'predicted'],
    ['a phone', { width: 360, height: 740 }, 'unmapped'],
  ])('has the cause and its fix on the first screen of %s', async (_, size, name) => {
    await ui.page.setViewportSize(size);
    await show(name);
    expect(await bottomOf(ui.card('Cause').getByRole('button', { name: 'Copy' }))).toBeLessThan(size.height);
  });

  it('has the account, region, sweep and silence at the top on a phone', async () => {
    await ui.page.setViewportSize({ width: 360, height: 740 });
    await show('lead');
    const silence = ui.page.getByRole('button', { name: 'Silence…' });
    for (const control of [
      factOf('Account'),
      factOf('Region'),
      ui.page.getByRole('button', { name: 'Sweep' }),
      silence,
    ])
      expect(await bottomOf(control)).toBeLessThan(450);
    await silence.click();
    expect(await bottomOf(ui.page.getByLabel('Reason'))).toBeLessThan(740);
    expect(await ui.card('Silence').locator(':focus').count()).toBe(1);
    expect(await ui.page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  });

  it('gives the leads with counts, the time of deletion and the next step', async () => {
    await show('lead');
    const text = await textOf('Cause unknown');
    expect(text).toContain(`Failed: 6 of 6 on AMI ${NEW_AMI}`);
    expect(text).toMatch(
      /Deletion: Karpenter deletes i-\w+, and its journal with it, at about 09:06 UTC.*ssm send-command/s,
    );
    expect(await textOf('How far the boot got')).toContain('3 of 6 instances were diagnosed');
  });

  it('gives the comparison with working machines, and names the AMI', async () => {
    await show('pattern');
    expect(await textOf('Cause')).toMatch(/6 of 6 on AMI .* 0 of 8 on other AMIs/);
    expect(await factOf('In common').textContent()).toBe(`The failing machines use AMI ${NEW_AMI}.`);
    for (const title of ['What changed', 'Instances']) expect(await textOf(title)).toContain(NEW_AMI);
  });

  it('shows a node that is Ready and not usable as one whose boot succeeded', async () => {
    await show('taint');
    await eventually(steps).toEqual([...Array(7).fill('passed'), 'failed']);
    expect(await ui.page.locator('.stages .failed b').textContent()).toBe('Not usable');
    expect(await factOf('Impact').textContent()).toBe('0 of 1 usable');
  });

  it("links to the cluster's page, and to the risk that predicted it", async () => {
    await show('predicted');
    expect(await factOf('Cluster').getByRole('link').getAttribute('href')).toBe(
      '#/cluster?account=111122223333&region=eu-west-1&cluster=shop',
    );
    expect(await factOf('Predicted').getByRole('link').getAttribute('href')).toBe('#/risks?id=r-1');
  });
});
