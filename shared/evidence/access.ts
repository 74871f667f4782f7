import { fingerprintsOf } from '../analysis/user-data/cluster-fields.js';
import { readAccessEntry } from '../aws/access-entries.js';
import { LOG_CALL, readControlPlaneLog } from '../aws/control-plane-log.js';
import { listSomeInstanceProfiles, readInstanceProfile, readRole } from '../aws/iam.js';
import { readSigningCa } from '../aws/signing-ca.js';
import { readStatusChecks } from '../aws/status-checks.js';
import { readAwsAuth } from '../kubernetes/aws-auth.js';
import { listCertificateRequests } from '../kubernetes/certificate-requests.js';
import type {
  AccessEntry,
  AwsAuth,
  CertificateRequest,
  ControlPlaneEvent,
  InstanceProfile,
  NodeRole,
  SigningCa,
  StatusChecks,
} from '../model/access.js';
import { CallError } from '../model/errors.js';
import { isGone } from '../model/fleet.js';
import { attempt, ifRead, valueOrUndefined } from '../model/reading.js';
import { iamNameOf } from '../model/role-arn.js';
import type { Suspect, SuspectPart } from '../model/suspect.js';
import { DAY_MS, MINUTE_MS } from '../model/time.js';
import type { Collectors, EvidenceSources } from './collector.js';

/** A Node turns NotReady a little after the refusal that did it. */
const LEAD_MS = 5 * MINUTE_MS;
/** Systems Manager can give an instance a second role, whose session has the same name. */
const AGENT_ACTION = /^(ssm|ssmmessages|ec2messages):/;

export interface AccessEvidence {
  /** `null` when the spec names none, which for a terminated instance proves nothing. */
  instanceProfile: InstanceProfile | null;
  /** From the instance profile; for a terminated instance, from CloudTrail or its group. `null` when it has none. */
  nodeRole: NodeRole | null;
  /** The node role's. `null` too when the authentication mode reads no entries. */
  accessEntry: AccessEntry | null;
  /** `null` when there is none, or when it could not be read and does not matter for this role. */
  awsAuth: AwsAuth | null;
  /** What maps a managed group's role. `null` for any other group. An entry overrides aws-auth, which is then not read. */
  groupMapping: { roleArn: string; entry: AccessEntry | null; awsAuth: AwsAuth | null } | null;
  /** The whole cluster's. */
  certificateRequests: CertificateRequest[];
  /** Oldest first. Missing, with kind `skipped`, when the cluster does not log. */
  controlPlaneLog: ControlPlaneEvent[];
  /** `null` while the cluster has only one CA. */
  signingCa: SigningCa | null;
  /** `null` when EC2 has none, as for an instance that is not running. */
  statusChecks: StatusChecks | null;
}

export const ACCESS_EVIDENCE_OF = {
  instanceProfile: 'spec',
  nodeRole: 'spec',
  accessEntry: 'spec',
  awsAuth: 'spec',
  groupMapping: 'group',
  certificateRequests: 'group',
  controlPlaneLog: 'instance',
  signingCa: 'group',
  statusChecks: 'instance',
} as const satisfies Record<keyof AccessEvidence, SuspectPart>;

export const accessCollectors: Collectors<AccessEvidence> = {
  async instanceProfile({ spec: { profileArn, roleName }, plan }, sources) {
    if (roleName)
      throw new CallError('iam:GetInstanceProfile', 'skipped', `Only the role is known, ${roleName}, and no profile.`);
    if (!profileArn) return null;
    const name = iamNameOf(profileArn);
    return sources.once(`instance-profile ${name}`, async () => {
      // Preflight asks about every group, so one list stands in for most of its requests.
      const list = () => listSomeInstanceProfiles(sources.aws).catch(() => []);
      const listed = plan && (await sources.once('instance-profiles', list)).find((one) => one.name === name);
      return listed ?? readInstanceProfile(sources.aws, name);
    });
  },

  async nodeRole(suspect, sources) {
    const { instance, spec } = suspect;
    const { roleName } = spec;
    if (roleName) return sources.once(`role ${roleName}`, () => readRole(sources.aws, roleName));
    const profile = await attempt('iam:GetInstanceProfile', () => sources.evidence('instanceProfile'));
    const role = valueOrUndefined(profile)?.role ?? null;
    if (profile.ok && !(instance && isGone(instance))) return role;
    if (role && instance?.restoredFrom !== 'sibling') return role;

    const inferred = (await inferRole(suspect, sources)) ?? (role && { ...role, guessedFrom: 'sibling' as const });
    if (inferred) return inferred;
    if (!profile.ok) throw new CallError(profile.call, profile.kind, profile.reason);
    throw new CallError('iam:GetInstanceProfile', 'not-found', 'The instance is terminated, so its role is not known.');
  },

  async accessEntry({ cluster }, sources) {
    if (!cluster.eks || cluster.eks.authenticationMode === 'CONFIG_MAP') return null;
    const role = await sources.evidence('nodeRole');
    if (!role) return null;
    return sources.once(`access-entry ${cluster.name} ${role.arn}`, () =>
      readAccessEntry(sources.aws, cluster.name, role.arn),
    );
  },

  async groupMapping({ cluster, group }, { once, aws, kube }) {
    const [roleArn, mode] = [group.managed?.roleArn, cluster.eks?.authenticationMode];
    if (!roleArn || !mode) return null;
    const entry =
      mode === 'CONFIG_MAP'
        ? null
        : await once(`access-entry ${cluster.name} ${roleArn}`, () => readAccessEntry(aws, cluster.name, roleArn));
    const awsAuth = entry || mode === 'API' ? null : await once(`aws-auth ${cluster.name}`, () => readAwsAuth(kube));
    return { roleArn, entry, awsAuth };
  },

  async awsAuth({ cluster }, sources) {
    if (!cluster.eks) return null;
    try {
      return await sources.once(`aws-auth ${cluster.name}`, () => readAwsAuth(sources.kube));
    } catch (error) {
      if (cluster.eks.authenticationMode === 'API') return null;
      const [entry, role] = await Promise.all([sources.evidence('accessEntry'), sources.evidence('nodeRole')]);
      // An entry that is older than its role overrides nothing.
      if (entry && (entry.createdAt ?? Infinity) >= (role?.createdAt ?? 0)) return null;
      throw error;
    }
  },

  async signingCa({ cluster }, { aws, once }) {
    if ((fingerprintsOf(cluster.eks?.certificateAuthority ?? '') ?? []).length < 2) return null;
    return once(`signing-ca ${cluster.name}`, () => readSigningCa(aws, cluster.name));
  },

  certificateRequests: ({ cluster }, sources) =>
    sources.once(`certificate-requests ${cluster.name}`, () => listCertificateRequests(sources.kube)),

  async controlPlaneLog(suspect, sources) {
    const { cluster, instance, now, since } = suspect;
    if (!cluster.eks) throw new CallError(LOG_CALL, 'skipped', 'Only EKS sends control-plane logs to CloudWatch.');
    const authenticator = cluster.eks.logTypes.includes('authenticator');
    if (!authenticator && !cluster.eks.logTypes.includes('audit'))
      throw new CallError(
        LOG_CALL,
        'skipped',
        'Switched off for this cluster. Rollcall needs the audit and authenticator logs.',
      );

    const role = await ifRead(() => sources.evidence('nodeRole'));
    const to = isGone(instance) && instance.endedAt ? Math.min(now, instance.endedAt + LEAD_MS) : now;
    return readControlPlaneLog(sources.aws, {
      cluster: cluster.name,
      instanceId: instance.id,
      roleArn: role?.arn,
      from: Math.min(to, Math.max(since - LEAD_MS, instance.launchedAt, to - DAY_MS)),
      to,
      authenticator,
    });
  },

  async statusChecks({ instance }, { aws }) {
    return instance.state === 'running' ? readStatusChecks(aws, instance.id) : null;
  },
};

/** For an instance whose profile is gone or cannot be read. */
async function inferRole({ group }: Suspect, sources: EvidenceSources): Promise<NodeRole | undefined> {
  const trail = await ifRead(() => sources.evidence('trail'));
  const seen = trail?.findLast((call) => call.roleArn && !AGENT_ACTION.test(call.action))?.roleArn;
  const arn = seen ?? group.managed?.roleArn;
  if (!arn) return undefined;
  const name = iamNameOf(arn);
  const details = await attempt('iam:GetRole', () => sources.once(`role ${name}`, () => readRole(sources.aws, name)));
  return { arn, name, ...valueOrUndefined(details), guessedFrom: seen ? undefined : 'group' };
}
