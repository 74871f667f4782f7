import { describe, expect, it } from 'vitest';
import { readControlPlaneLog } from '../../shared/aws/control-plane-log.js';
import { openSession } from '../../shared/aws/session.js';
import { settingsSchema } from '../../shared/config/settings.js';
import { probeScope } from '../../shared/doctor/probe.js';
import { iso } from '../../shared/model/time.js';
import { planOnboarding } from '../../shared/onboarding/plan.js';
import { replayWorld } from '../../shared/replay/world.js';
import { stepsOf } from '../../shared/text/fix.js';
import { ACCOUNT } from '../support/builders.js';
import { AUDITOR_ACCOUNT, denialMessage, POLICY_CONTEXTS } from '../support/denials.js';
import { aFleet } from '../support/fleet.js';

const MEMBER = `arn:aws:iam::${ACCOUNT}:role/RollcallMember`;
const commandsOf = (fix) => stepsOf(fix).flatMap((step) => step.run?.split('\n') ?? []);

/** What doctor is told, which is also what a sweep stores. */
function probe({ fleet, region }, settings = {}) {
  const ports = { ...replayWorld(fleet.file), home: region.scope, settings: settingsSchema.parse(settings) };
  return probeScope(region.scope, ports, Infinity);
}
const rowOf = async (parts, settings?) => (await probe(parts, settings)).coverage[0];

describe("the member role's access entry", () => {
  function refusing(entry) {
    const parts = aFleet();
    parts.cluster.refuseAuditor('401');
    parts.fleet.account().role('aws', 'RollcallMember', 'sts', parts.ago(60));
    const standard = { clusterName: 'shop', principalArn: MEMBER, type: 'STANDARD', kubernetesGroups: ['rollcall'] };
    if (entry)
      parts.region.data.eks.accessEntries.push({ ...standard, createdAt: iso(parts.ago(entry.minutesAgo)), ...entry });
    return parts;
  }

  it('is replaced when it is older than the role, under its own path and with its groups', async () => {
    const principalArn = MEMBER.replace('role/', 'role/old/');
    const row = await rowOf(refusing({ minutesAgo: 90, principalArn, kubernetesGroups: ['viewers'] }));
    expect(row).toMatchObject({
      reason: 'unauthorized',
      fix: expect.stringContaining(`account production (${ACCOUNT})`),
    });
    expect(commandsOf(row.fix).slice(0, 2)).toEqual([
      `aws eks delete-access-entry --region eu-west-1 --cluster-name shop --principal-arn ${principalArn} &&`,
      `aws eks create-access-entry --region eu-west-1 --cluster-name shop --principal-arn ${MEMBER} --kubernetes-groups rollcall viewers`,
    ]);
    expect(planOnboarding([row], { clusters: [] }).eks[0].stale).toMatchObject({ principalArn });
    expect(planOnboarding([row], { clusters: [], principalArn: `${MEMBER}2` }).eks[0].stale).toBeUndefined();
  });

  it.each([
    ['newer than the role', { minutesAgo: 30 }, undefined],
    ['missing', undefined, undefined],
    ['unreadable', { minutesAgo: 90 }, 'eks:DescribeAccessEntry'],
    ['of a role that cannot be read', { minutesAgo: 90 }, 'iam:GetRole'],
  ])('is not deleted when it is %s', async (_, entry, deniedCall) => {
    const parts = refusing(entry);
    if (deniedCall) parts.fail(deniedCall, 'AccessDeniedException');
    const row = await rowOf(parts);
    expect([row.reason, row.access.staleEntry]).toEqual(['unauthorized', undefined]);
    expect(row.fix).not.toContain('delete-access-entry');
  });
});

describe('a private endpoint', () => {
  function unreachable() {
    const parts = aFleet();
    parts.cluster.refuseAuditor('timeout');
    Object.assign(parts.region.data.eks.clusters[0].resourcesVpcConfig, {
      endpointPublicAccess: false,
      endpointPrivateAccess: true,
    });
    return parts;
  }

  it("gets a relay with the deployment's path and boundary", async () => {
    const row = await rowOf(unreachable(), { rolePath: '/platform/', permissionsBoundary: 'Fence' });
    expect(planOnboarding([row], { clusters: [] }).relays[0].parameters).toMatchObject({
      RolePath: '/platform/',
      PermissionsBoundary: 'Fence',
    });
  });

  it('is told of the policy that forbids invoking its relay', async () => {
    const parts = unreachable();
    parts.region.data.faults[0].message = denialMessage('lambda:InvokeFunction', POLICY_CONTEXTS.scp);
    expect((await rowOf(parts)).fix).toMatch(/^A service control policy denies lambda:InvokeFunction/);
  });
});

describe('a member role that cannot be assumed', () => {
  function fixFor(error, message) {
    const parts = aFleet();
    parts.fail('sts:AssumeRole', error, { message });
    return rowOf(parts).then(({ fix }) => fix);
  }

  it.each([
    ['scp', `--target-id ${AUDITOR_ACCOUNT} --filter SERVICE_CONTROL_POLICY`],
    ['scpImplicit', 'service control policy does not allow'],
    ['scpByArn', 'describe-policy --policy-id p-abcd1234'],
    ['rcp', `--target-id ${ACCOUNT} --filter RESOURCE_CONTROL_POLICY`],
    ['boundary', '--role-name RollcallAuditor --query Role.PermissionsBoundary'],
    ['endpoint', 'Values=*.sts'],
    ['session', 'came with the credentials'],
    ['identity', `In account ${AUDITOR_ACCOUNT}, allow it`],
    ['identityDeny', `In account ${AUDITOR_ACCOUNT}, exempt`],
    ['trust', '--role-name RollcallMember --query Role.AssumeRolePolicyDocument'],
  ])('is not called missing when AWS names the policy: %s', async (context, advice) => {
    const fix = await fixFor('AccessDenied', denialMessage('sts:AssumeRole', POLICY_CONTEXTS[context]));
    expect(fix).toContain(advice);
    expect(fix).toContain(`account production (${ACCOUNT})`);
    expect(fix).not.toContain('missing');
  });

  it('may be missing when AWS names none', async () => {
    expect(await fixFor('AccessDenied', denialMessage('sts:AssumeRole', ''))).toContain(
      'is missing, or does not trust',
    );
  });

  it('is not waited for when the account has deactivated STS', async () => {
    const message = `STS is not activated in this region for account:${ACCOUNT}.`;
    expect(await fixFor('RegionDisabledException', message)).toMatch(/deactivated STS.*Account settings/);
  });
});

it("a member role's boundary is not answered with another grant", async () => {
  const parts = aFleet();
  const message = denialMessage('eks:ListClusters', POLICY_CONTEXTS.boundary);
  parts.fail('eks:ListClusters', 'AccessDeniedException', { message });
  expect((await rowOf(parts)).fix).toContain('--role-name RollcallMember --query Role.PermissionsBoundary');
});

describe('a control-plane log that cannot be searched', () => {
  const KEY = /^The log group is encrypted with a KMS key/;
  const CLASS = /^The log group is in the Infrequent Access class/;

  it.each([
    ['AccessDeniedException', denialMessage('kms:Decrypt', POLICY_CONTEXTS.identity), KEY, ['problem']],
    ['AccessDeniedException', 'The ciphertext refers to a customer master key that does not exist', KEY, ['problem']],
    ['ValidationException', 'This operation is only supported on the Standard log class.', CLASS, ['ok']],
    ['InvalidOperationException', 'The log group is of log-group-class INFREQUENT_ACCESS.', CLASS, ['ok']],
    [
      'AccessDeniedException',
      'Not allowed: logs:FilterLogEvents on log-group:/aws/eks/kms/cluster',
      /^AccessDenied/,
      [],
    ],
  ])('says why, in a finding and in doctor: %s, %s', async (error, message, reason, statuses) => {
    const parts = aFleet('managed', { logs: true });
    parts.fail('logs:FilterLogEvents', error, { message });
    const aws = openSession(replayWorld(parts.fleet.file).aws, parts.region.scope);
    const query = { cluster: 'shop', instanceId: parts.old.id, from: parts.ago(9), to: parts.ago(0) };
    await expect(readControlPlaneLog(aws, query)).rejects.toThrow(reason);
    const { coverage, checks } = await probe(parts);
    expect([coverage[0].status, checks.map(({ status }) => status)]).toEqual(['full', statuses]);
  });
});

it('gives a cluster that was partly read, because AWS denied a side read, the fix for that denial', async () => {
  const parts = aFleet();
  parts.fail('eks:ListNodegroups', 'AccessDeniedException');
  expect(await rowOf(parts)).toMatchObject({
    status: 'full',
    undetectable: expect.stringContaining('health issues'),
    fix: expect.stringContaining('eks:ListNodegroups'),
  });
});
