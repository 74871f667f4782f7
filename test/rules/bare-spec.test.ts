// The rules that judge settings must work before any instance exists.
import { describe, expect, it } from 'vitest';
import { openTrail } from '../../shared/aws/cloudtrail.js';
import { describeCluster } from '../../shared/aws/eks.js';
import { openSession } from '../../shared/aws/session.js';
import { auditSettingsSchema } from '../../shared/config/audit-settings.js';
import { evidenceFor, judge, rulesFor } from '../../shared/diagnosis/engine.js';
import { suspectOfSpec } from '../../shared/diagnosis/suspects.js';
import { memoise, openEvidence } from '../../shared/evidence/gather.js';
import { openReader } from '../../shared/kubernetes/reader.js';
import { FleetBuilder } from '../../shared/replay/builder/fleet.js';
import { scopesOf } from '../../shared/replay/fleet-file.js';
import { replayWorld } from '../../shared/replay/world.js';
import { RULES } from '../../shared/rules/registry.js';
import { aCluster, anInstance, aSuspect, INSTANCE_ID } from '../support/builders.js';
import { FIRING_EXAMPLES } from '../support/firing-examples/index.js';
import { RULE_TABLES } from '../support/rule-tables.js';
import { factsOf } from '../support/user-data.js';
import { verdictOf } from '../support/verdict.js';
import { aRoute, aVpc, routed } from '../support/vpc.js';

const SPEC_RULES = RULES.filter(({ judges }) => judges === 'spec');
const ruleOf = (id) => RULES.find((rule) => rule.id === id);

/** The examples, by position, that fire on what a running machine did. */
const SEEN_ON_AN_INSTANCE = { 'network/no-route': [1, 2], 'cni/no-addresses': [0, 1], 'cni/missing': [1] };

/** Before a launch these only warn. */
const WARNINGS = ['node/version-skew', 'launch/no-room-to-update', 'launch/image-going-private'];

describe('on a bare spec, the firing examples of', () => {
  it.each(SPEC_RULES.map((rule) => [rule.id, rule]))('%s fire, and name no instance', (id, rule) => {
    const causes = FIRING_EXAMPLES[id].map((example) => example(rule, { bare: true }));
    const silent = causes.flatMap((cause, i) =>
      cause && (cause.confidence === 'possible') === WARNINGS.includes(id) ? [] : i,
    );
    // A table also has the cases that are in doubt, or that need an instance.
    if (!RULE_TABLES.some((table) => table.rule === rule)) expect(silent).toEqual(SEEN_ON_AN_INSTANCE[id] ?? []);
    expect(silent.length).toBeLessThan(causes.length);
    for (const { summary, evidence, fix, instances } of causes.filter(Boolean)) {
      expect([summary, ...evidence, fix].join('\n')).not.toMatch(RegExp(`undefined|<instance id>|${INSTANCE_ID}`));
      expect(fix).not.toMatch(/(replace|reboot|terminate) (the|this|these) (instance|node)/i);
      expect(instances).toEqual([]);
    }
  });
});

it.each([
  ['network/no-route', ['0.0.0.0/0'], 'clear'],
  ['network/public-cidrs', ['0.0.0.0/0'], 'clear'],
  ['network/public-cidrs', ['203.0.113.0/24'], 'unchecked'],
])(
  '%s, for a public address that is not assigned yet and the allow-list %j, is %s',
  (id, publicAccessCidrs, verdict) => {
    const suspect = aSuspect({
      bare: true,
      instance: anInstance({ publicIp: '203.0.113.9' }),
      cluster: aCluster({ eks: { privateAccess: false, publicAccessCidrs } }),
    });
    expect(verdictOf(ruleOf(id), aVpc(routed({ workers: [aRoute('igw-01')] })), suspect)).toBe(verdict);
  },
);

/** Judges the template of a group that has no instance, through the real collectors. */
async function judgeTemplate({ image = 'al2023', change = () => {}, settings = {} } = {}) {
  const fleet = new FleetBuilder();
  const region = fleet.account().region();
  const built = region.cluster('shop', { authenticationMode: 'API_AND_CONFIG_MAP' });
  const { template } = built.group('workers', { kind: 'auto-scaling', image });
  const { vpc } = built;
  const [subnet] = vpc.privateSubnets;
  const spec = {
    imageId: template.imageId,
    instanceType: template.type,
    platform: 'linux',
    kubernetesVersion: built.version,
    vpcId: vpc.id,
    subnetId: subnet.SubnetId,
    zone: subnet.AvailabilityZone,
    securityGroupIds: [vpc.securityGroup.GroupId],
    profileArn: region.account.profile(template.role).Arn,
    addressFamily: 'ipv4',
    hasPublicAddress: false,
    metadataDisabled: false,
    tags: template.tags,
    userData: { from: 'template', parsed: factsOf(template.userData) },
    launchTemplate: { id: template.id, version: '1' },
  };
  change({ spec, subnet, built, template, data: region.data });

  const world = replayWorld(fleet.file);
  const [scope] = scopesOf(fleet.file);
  const aws = openSession(world.aws, scope);
  const cluster = await describeCluster(aws, { partition: 'aws', ...scope }, 'shop');
  const group = { name: 'workers', type: 'auto-scaling' };
  const suspect = suspectOfSpec(spec, { now: fleet.now, cluster, group, nodes: [], members: [], siblings: [] });
  const { readAll } = openEvidence(suspect, {
    aws,
    trail: openTrail(aws),
    kube: openReader(await world.connect(cluster, aws), aws),
    settings: auditSettingsSchema.parse(settings),
    once: memoise(),
  });
  const readings = await readAll(evidenceFor(rulesFor(RULES, suspect)));
  return { ...judge(RULES, suspect, readings), calls: Object.keys(aws.calls) };
}

describe("a group's template", () => {
  it.each(['al2023', 'bottlerocket'])(
    'for %s is clear, with nothing unchecked and no read about an instance',
    async (image) => {
      const { causes, unchecked, checked, calls } = await judgeTemplate({ image });
      expect({ causes, unchecked }).toEqual({ causes: [], unchecked: [] });
      // These apply only where the tag is absent, to a managed group, and to Windows.
      expect(SPEC_RULES.map(({ id }) => id).filter((id) => !checked.includes(id))).toEqual([
        'boot/missing-cluster-tag',
        'launch/no-room-to-update',
        'launch/image-going-private',
      ]);
      expect(calls.filter((call) => /^(cloudtrail|logs):|^ec2:.*(Instance(?!Types)|Console)/.test(call))).toEqual([]);
    },
  );

  it.each([
    ['auth/role-not-mapped', ({ built, template }) => built.unmap(template.role)],
    ['auth/no-instance-role', ({ spec }) => delete spec.profileArn],
    ['boot/imds-disabled', ({ spec }) => Object.assign(spec, { metadataDisabled: true })],
    ['boot/no-bootstrap', ({ spec }) => Object.assign(spec.userData, { parsed: factsOf('') })],
    ['network/no-route', ({ data }) => Object.assign(data.ec2.NatGateways[0], { State: 'deleted' })],
    ['cni/no-addresses', ({ subnet }) => Object.assign(subnet, { AvailableIpAddressCount: 1 })],
    ['launch/no-capacity', ({ subnet }) => Object.assign(subnet, { AvailableIpAddressCount: 0 })],
  ])('is found to fail by %s', async (rule, change) => {
    const { causes } = await judgeTemplate({ change });
    expect(causes).toMatchObject([{ rule, confidence: expect.stringMatching(/confirmed|likely/) }]);
  });

  it('has its user data left alone when readUserData is off', async () => {
    const { unchecked } = await judgeTemplate({ settings: { readUserData: false } });
    expect(unchecked).toContainEqual(
      expect.objectContaining({
        reason: expect.stringContaining('readUserData'),
        rules: expect.arrayContaining(['boot/no-bootstrap']),
      }),
    );
  });
});
