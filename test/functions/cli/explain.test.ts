import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { aFindingFrom, reopened, resolved, startApi } from '../../support/api.js';
import { INSTANCE_ID } from '../../support/builders.js';
import { rollcall } from '../../support/cli.js';
import { aFleet, untag } from '../../support/fleet.js';
import { startGateway } from '../../support/gateway.js';
import { aBrokenFleet, saved, startEmptyAws } from './support.js';

beforeEach(() => void vi.stubEnv('NO_COLOR', '1'));
afterEach(() => void vi.unstubAllEnvs());

describe('explain', () => {
  it('tells the stages, timeline, cause, fix and what was not checked', async () => {
    const { fleet, machine } = aBrokenFleet();
    const { code, out } = await rollcall('explain', machine.id, '--fleet', saved(fleet));
    expect(code).toBe(1);
    expect(out).toMatch(
      /✓ AWS calls.*✗ Authenticate and register.*Timeline.*DescribeInstances by.*auth\/role-not-mapped.*create-access-entry.*Not checked.*control-plane logs.*logs:FilterLogEvents/s,
    );
  });

  it('diagnoses the instance that is asked about, among many', async () => {
    const { fleet, workers, ago } = aFleet();
    const asked = workers.launch(ago(20)).called('ec2:DescribeInstances', { denied: true, at: ago(19) });
    for (let i = 0; i < 6; i++) workers.launch(ago(9)).boot();
    expect((await rollcall('explain', asked.id, '--fleet', saved(fleet))).out).toMatch(
      /✗ AWS calls.*iam\/node-call-denied/s,
    );
  });

  it('says when an instance is a node, or excused', async () => {
    const { fleet, old, workers, ago } = aFleet();
    const young = workers.launch(ago(1));
    expect(await rollcall('explain', old.id, '--fleet', saved(fleet))).toMatchObject({
      code: 0,
      out: expect.stringContaining('and Ready'),
    });
    expect(await rollcall('explain', young.id, '--fleet', saved(fleet))).toMatchObject({
      code: 0,
      out: expect.stringContaining('within-grace'),
    });
  });

  it('tells the story from the stored finding once EC2 has forgotten the instance, though it has reopened since', async () => {
    await startEmptyAws();
    const api = await startApi();
    const gateway = await startGateway(api.send);
    onTestFinished(async () => void (await gateway.stop()));
    const first = resolved(aFindingFrom(90, { instances: [{ id: INSTANCE_ID, state: 'gone' }] }), 50);
    await api.save(
      first,
      reopened(first, 9, { instances: [{ id: 'i-0000000000000000f', state: 'running' }], causes: [] }),
    );

    const ask = (id) => rollcall('explain', id, '--region', 'eu-west-1', '--api-url', gateway.url);
    expect(await ask(INSTANCE_ID)).toMatchObject({
      code: 1,
      out: expect.stringMatching(/^RESOLVED.*\(gone\).*auth\/role-not-mapped/s),
    });
    expect(await ask('i-0123456789abcdef0')).toMatchObject({
      code: 2,
      err: expect.stringContaining('no stored finding lists it'),
    });
  });

  it('says why an untagged instance could not be checked, and exits 3', async () => {
    const { fleet, workers, ago, fail } = aFleet('none');
    const machine = workers.launch(ago(30));
    untag(machine, /cluster/i);
    fail('ec2:DescribeInstanceAttribute', 'UnauthorizedOperation');
    const { code, out } = await rollcall('explain --json', machine.id, '--fleet', saved(fleet));
    expect(code).toBe(3);
    expect(JSON.parse(out)).toEqual({
      instance: machine.id,
      standing: 'unverified',
      summary: expect.stringMatching(/may belong to cluster shop, and could not be checked.*UnauthorizedOperation/),
    });
  });

  it('says that an overdue instance is not verified when the Nodes cannot be read, and exits 3', async () => {
    const { fleet, cluster, workers, ago } = aFleet();
    cluster.refuseAuditor('401');
    const machine = workers.launch(ago(9)).boot();
    expect(await rollcall('explain', machine.id, '--fleet', saved(fleet))).toMatchObject({
      code: 3,
      out: expect.stringContaining(`${machine.id} in cluster shop is not verified`),
    });
  });

  it('does not say that an instance is in no cluster when a region could not be read', async () => {
    const { fleet, fail } = aFleet();
    const ask = () => rollcall('explain', INSTANCE_ID, '--fleet', saved(fleet));
    expect(await ask()).toMatchObject({ code: 2, err: expect.stringContaining('is not in any cluster') });
    fail('eks:ListClusters', 'AccessDeniedException');
    expect(await ask()).toMatchObject({
      code: 2,
      err: expect.stringMatching(
        /Part of the fleet could not be read \(.*AccessDeniedException.*not in the part that was read/,
      ),
    });
  });

  it('says when the stored findings could not be read', async () => {
    await startEmptyAws({ cloudformation: 'AccessDenied' });
    expect(await rollcall('explain', INSTANCE_ID, '--region', 'eu-west-1')).toMatchObject({
      code: 2,
      err: expect.stringContaining('the stored findings could not be read (AccessDenied'),
    });
  });

  it("takes a Node's name, short or full and in any case, and the name that an instance would have had", async () => {
    const { fleet, old, machine } = aBrokenFleet();
    const ask = (name) => rollcall('explain', name, '--fleet', saved(fleet));
    expect(await ask(old.nodeName.toUpperCase())).toMatchObject({ code: 0, out: expect.stringContaining(old.id) });
    const { code, out } = await ask(`node/${machine.nodeName.split('.')[0]}`);
    expect([code, out]).toEqual([1, (await ask(machine.id)).out]);
  });

  it('says when a Node has no instance, and when two machines have the name', async () => {
    const { fleet, region, old } = aFleet();
    const ask = () => rollcall('explain', 'edge-1', '--fleet', saved(fleet));
    Object.assign(old.node, {
      metadata: { ...old.node.metadata, name: 'edge-1' },
      spec: { providerID: 'eks-hybrid:///eu-west-1/shop/edge-1' },
    });
    expect(await ask()).toMatchObject({
      code: 3,
      out: expect.stringMatching(/edge-1 in cluster shop is Ready.*no EC2 instance/),
    });
    const [twin] = region.cluster('blog').group().grow(1);
    twin.node.metadata.name = 'edge-1.example.com';
    const { code, err } = await ask();
    expect(code).toBe(2);
    expect(err).toContain('2 machines answer to edge-1');
    expect(err).toContain(`${twin.id}  in cluster blog`);
  });

  it.each(['i-123', 'two words'])('refuses %s, which is no instance id and no name', async (text) => {
    expect(await rollcall('explain', text)).toMatchObject({
      code: 2,
      err: expect.stringContaining('not an instance id'),
    });
  });
});
