import type { AccessDetails, RelayRoleSettings, StaleEntry } from '../model/cluster-access.js';
import { clusterKey } from '../model/fleet.js';
import { KUBERNETES_GROUP } from '../model/names.js';
import { printable } from '../text/printable.js';
import { type Principal, principalArnIn, principalOf } from './principal.js';
import { DEFAULT_WAYS, type Ways } from './ways.js';

/** The part of a coverage row that onboarding reads. */
export interface AccessRow {
  account: string;
  accountName?: string;
  region: string;
  cluster?: string;
  flavour?: string;
  status: string;
  reason?: string;
  access?: AccessDetails;
  podNamespaces?: string[];
  confinedTo?: string[];
  /** It was read through the user's own context, so its coverage says nothing of the principal's access. */
  borrowed?: boolean;
}

export type ClusterAccessRow = AccessRow & { cluster: string };

export interface EksStep extends ClusterAccessRow {
  access: AccessDetails;
  principal: Principal;
  /** False when the cluster knows the principal already, and only its permissions are missing. */
  admit: boolean;
  /** False when the principal's rights are left as they are: an upgrade has nothing to add to an access policy. */
  grant: boolean;
  /** False when the cluster has answered the principal, even with a refusal, so it is reachable. */
  needsWay: boolean;
  /** The entry to delete before the principal is admitted. */
  stale?: StaleEntry;
}

export interface RelayStep {
  account: string;
  region: string;
  stackName: string;
  clusters: string[];
  /** It is deployed only where its stack exists: the clusters may be reached without one. */
  onlyUpdate?: boolean;
  /** Of templates/relay.yaml. */
  parameters: {
    VpcId: string;
    SubnetIds: string;
    ClusterEndpoints: string;
    ClusterSecurityGroupIds: string;
    RolePath?: string;
    PermissionsBoundary?: string;
  };
}

/** A security group whose port 443 is opened to the source CIDRs. */
export interface RuleStep {
  account: string;
  region: string;
  securityGroupId: string;
  clusters: string[];
}

export interface OnboardingPlan {
  ways: Ways;
  eks: EksStep[];
  relays: RelayStep[];
  rules: RuleStep[];
  selfRun: ClusterAccessRow[];
}

/** What the renderers cannot make themselves. */
export interface OnboardingAssets {
  /** A self-run cluster's has a service account. */
  manifestOf(row: ClusterAccessRow): string;
  serviceAccount: { namespace: string; tokenSecret: string };
  /** The text of templates/relay.yaml. It is printed whole, so that what is printed needs no file of this machine. */
  relayTemplate: string;
}

export interface Selection {
  accounts?: string[];
  region?: string;
  /** These are planned whatever their coverage. Without any, those that lack access. */
  clusters: string[];
  /** Overrides the principal that read the clusters. It may hold `{account}`. */
  principalArn?: string;
  /** Overrides the relay settings in the coverage rows. */
  relayRole?: RelayRoleSettings;
  /** Plans the clusters that have access instead: their manifests, and the relays that exist. */
  upgrade?: boolean;
  ways?: Ways;
}

/** Lambda's limit. */
const MAX_SUBNETS = 16;
/** A plain `error` is temporary, and no permission fixes it. */
const LACKS_ACCESS = ['unauthorized', 'forbidden', 'unreachable', 'no-credentials'];

const unique = (values: string[]) => [...new Set(values)];

/** A row that names no path was stored by an earlier version, or comes from a scan. The member role has the same path. */
function roleParameters({ access, principal }: EksStep, chosen: RelayRoleSettings = {}) {
  const ownPath = /:role(\/(?!aws-|service-role\/).+\/)/.exec(principal.arn ?? '')?.[1];
  const rolePath = chosen.rolePath ?? access.relay?.rolePath ?? ownPath ?? '/';
  const boundary = chosen.permissionsBoundary ?? access.relay?.permissionsBoundary;
  return { ...(rolePath !== '/' && { RolePath: rolePath }), ...(boundary && { PermissionsBoundary: boundary }) };
}

/** A public-only cluster that answers may be doing so through the relay and the VPC's NAT gateway, and must stay on it. */
const relayedPart = ({ access, reason }: ClusterAccessRow): { vpcId?: string; endpoint?: string } | undefined =>
  access?.relay ?? (reason === 'unreachable' ? undefined : access?.publicOnly);

/** A relay has one list of hosts, so each deployment must name every cluster in the VPC that needs it. */
function relaysFor(chosen: EksStep[], rows: ClusterAccessRow[], { relayRole, upgrade }: Selection): RelayStep[] {
  const steps = new Map<string, RelayStep>();
  for (const step of chosen) {
    const { account, region, needsWay, access } = step;
    const { relay } = access;
    if (!relay || !(needsWay || upgrade)) continue;
    const sharing = rows.filter(
      (row) => row.account === account && row.region === region && relayedPart(row)?.vpcId === relay.vpcId,
    );
    const served = sharing.flatMap((row) => row.access?.relay ?? []);
    steps.set(`${account}/${region}/${relay.vpcId}`, {
      account,
      region,
      stackName: `${KUBERNETES_GROUP}-relay-${relay.vpcId}`,
      clusters: sharing.map((row) => row.cluster),
      ...(upgrade && { onlyUpdate: true }),
      parameters: {
        VpcId: relay.vpcId,
        SubnetIds: relay.subnetIds.slice(0, MAX_SUBNETS).join(),
        ClusterEndpoints: unique(sharing.flatMap((row) => relayedPart(row)?.endpoint ?? [])).join(),
        ClusterSecurityGroupIds: unique(served.map(({ securityGroupId }) => securityGroupId)).join(),
        ...roleParameters(step, relayRole),
      },
    });
  }
  return [...steps.values()];
}

/** Also for a cluster that answers, which it may do through a relay that the rule is to replace. */
function rulesFor(chosen: EksStep[]): RuleStep[] {
  const steps = new Map<string, RuleStep>();
  for (const { account, region, cluster, access } of chosen) {
    if (!access.relay) continue;
    const { securityGroupId } = access.relay;
    const key = `${account}/${region}/${securityGroupId}`;
    steps.set(key, { account, region, securityGroupId, clusters: [...(steps.get(key)?.clusters ?? []), cluster] });
  }
  return [...steps.values()];
}

/** Each distinct manifest of these clusters, with a name to print it under. */
export function namedManifests(name: string, rows: ClusterAccessRow[], { manifestOf }: OnboardingAssets) {
  const texts = new Map(rows.map((row) => [row, manifestOf(row)]));
  const names = new Map(unique([...texts.values()]).map((text, i) => [text, i === 0 ? name : `${name}_${i + 1}`]));
  return { names, nameOf: (row: ClusterAccessRow) => names.get(texts.get(row) ?? '') ?? name };
}

export const isInScope = (row: AccessRow, { accounts = [row.account], region = row.region }: Selection): boolean =>
  accounts.includes(row.account) && row.region === region;

export function planOnboarding(coverage: AccessRow[], selection: Selection): OnboardingPlan {
  const { clusters, upgrade, ways = DEFAULT_WAYS } = selection;
  const wantedIn = ({ account }: AccessRow) =>
    selection.principalArn && principalArnIn(selection.principalArn, account);
  const rows = coverage
    .filter((row): row is ClusterAccessRow => row.cluster !== undefined && isInScope(row, selection))
    .sort((a, b) => clusterKey(a).localeCompare(clusterKey(b), 'en'));
  // Coverage says nothing of another principal's access, so every cluster is planned for it.
  const isAnothers = (row: ClusterAccessRow) =>
    row.borrowed ||
    (row.access !== undefined && selection.principalArn !== undefined && wantedIn(row) !== row.access.principalArn);
  const isWanted = (row: ClusterAccessRow) =>
    upgrade ? row.status === 'full' : LACKS_ACCESS.includes(row.reason ?? '') || isAnothers(row);
  const chosen = rows.filter((row) => (clusters.length > 0 ? clusters.includes(row.cluster) : isWanted(row)));
  const eks = chosen.flatMap(({ access, ...row }): EksStep[] => {
    if (!access) return [];
    const unknown = isAnothers({ ...row, access });
    const [admit, needsWay] = upgrade
      ? [false, false]
      : [unknown || row.reason !== 'forbidden', unknown || row.reason === 'unreachable'];
    const stale = unknown || upgrade ? undefined : access.staleEntry;
    const grant = !upgrade || ways.rights === 'manifest';
    const principal = principalOf(wantedIn(row) ?? access.principalArn);
    return [{ ...row, access, admit, grant, needsWay, stale, principal }];
  });
  const relays = ways.route === 'relay' ? relaysFor(eks, rows, selection) : [];
  return {
    ways,
    eks: eks.filter(({ grant, access }) => grant || (ways.route === 'relay' && access.relay)),
    relays,
    rules: ways.route === 'vpc' && !upgrade ? rulesFor(eks) : [],
    selfRun: chosen.filter(({ flavour = 'eks' }) => flavour !== 'eks'),
  };
}

/** Names come from tags and accounts, and must not end the comment. */
export const comment = (text: string): string => `# ${printable(text)}`;

const ACCESS_PROBLEMS: Record<string, string> = {
  unauthorized: 'refuses Rollcall',
  forbidden: `authenticates Rollcall but denies its reads. For the manifest to apply, its mapping must have the group ${KUBERNETES_GROUP}`,
  unreachable: 'cannot be reached, so it is not known whether Rollcall has access',
  'no-credentials': 'has no usable kubeconfig',
};

export const clusterLabel = ({ cluster, region, status, reason = '', borrowed }: ClusterAccessRow): string =>
  `${cluster} in ${region} ${ACCESS_PROBLEMS[reason] ?? (borrowed ? 'was read through your own context' : `has coverage ${status}`)}.`;
