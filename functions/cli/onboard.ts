import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { collect } from '../../shared/api/client.js';
import { accountIdSchema, regionSchema } from '../../shared/config/fleet-settings.js';
import { rbacManifest, SERVICE_ACCOUNT } from '../../shared/kubernetes/rbac.js';
import { InputError } from '../../shared/model/errors.js';
import type { ScanCoverage } from '../../shared/model/report.js';
import { noticesOf } from '../../shared/onboarding/notices.js';
import {
  type AccessRow,
  type ClusterAccessRow,
  isInScope,
  type OnboardingAssets,
  planOnboarding,
  type Selection,
} from '../../shared/onboarding/plan.js';
import {
  ACCOUNT_PLACEHOLDER,
  principalArnIn,
  principalOf,
  UNKNOWN_PRINCIPAL,
} from '../../shared/onboarding/principal.js';
import { onboardingScript } from '../../shared/onboarding/script.js';
import { onboardingTerraform } from '../../shared/onboarding/terraform.js';
import { waysOf } from '../../shared/onboarding/ways.js';
import { printable } from '../../shared/text/printable.js';
import { isPattern } from '../../shared/text/wildcard.js';
import { listOf } from '../../shared/text/words.js';
import { type ApiOptions, connectApi } from './deployment.js';
import { withPodNamespaces } from './pod-namespaces.js';
import { UnknownAccountError } from './scan/places.js';

export interface OnboardOptions extends ApiOptions {
  cluster?: string[];
  account?: string[];
  clusterRegion?: string;
  format: 'commands' | 'terraform';
  principal?: string;
  via?: string[];
  sourceCidr?: string[];
  confined?: boolean;
  config?: string;
  podNamespace?: string[];
  upgrade?: boolean;
  manifest?: boolean;
  serviceAccount?: boolean;
  scan?: boolean;
  org?: boolean;
  roleName?: string;
  kubeconfig?: string[];
  context?: string[];
  fleet?: string;
}

/** Standard output holds only what is to be saved. */
const note = (text: string) => console.error(printable(text));

function checkPrincipal(principal: string): void {
  const arn = principalArnIn(principal, '0'.repeat(12));
  const given = `--principal ${JSON.stringify(principal)}`;
  if (/[{}$]/.test(arn))
    throw new InputError(`${given} has an unknown placeholder. The only one is ${ACCOUNT_PLACEHOLDER}.`);
  if (principalOf(arn) === UNKNOWN_PRINCIPAL)
    throw new InputError(
      `${given} is not the ARN of an IAM role or user, such as arn:aws:iam::${ACCOUNT_PLACEHOLDER}:role/RollcallMember.`,
    );
}

function selectionOf(options: OnboardOptions): Selection {
  const { account: accounts, clusterRegion: region, cluster = [], principal, upgrade } = options;
  const bad = accounts?.length === 0 ? '' : accounts?.find((id) => !accountIdSchema.safeParse(id).success);
  if (bad !== undefined) throw new InputError(`--account ${JSON.stringify(bad)} is not an account id of 12 digits.`);
  if (region !== undefined && !regionSchema.safeParse(region).success)
    throw new InputError(`--cluster-region ${JSON.stringify(region)} is not a region such as eu-west-1.`);
  if (principal !== undefined) checkPrincipal(principal);
  const ways = waysOf(options.via ?? [], options.sourceCidr ?? [], upgrade);
  if (ways.rights === 'access-policy' && options.confined)
    throw new InputError('--confined is for the manifest. An access policy that lists Nodes covers every namespace.');
  return { accounts, region, clusters: cluster, principalArn: principal, upgrade, ways };
}

const settingsOf = async ({ config }: OnboardOptions) =>
  config === undefined ? undefined : (await import('../../shared/config/config-file.js')).loadSettings(config);

/** Scans every cluster, also those not named: a relay must list all the clusters of its VPC. */
async function scanCoverage(options: OnboardOptions): Promise<AccessRow[]> {
  const { profile, account, region, clusterRegion = region, org, roleName, kubeconfig, context, fleet } = options;
  const [{ openSources }, { scanWithProgress }] = await Promise.all([
    import('./scan/sources.js'),
    import('./scan/scan.js'),
  ]);
  const listed = (value?: string) => (value === undefined ? undefined : [value]);
  const where = { profile: listed(profile), account, region: listed(clusterRegion) };
  const sources = await openSources({ ...where, org, roleName, kubeconfig, context, fleet }).catch((error: unknown) => {
    // A loop over accounts must go on past one in which there is nothing to do.
    if (!(error instanceof UnknownAccountError) || account?.length !== 1) throw error;
    note(error.message);
  });
  if (!sources) return [];
  const { coverage } = (await scanWithProgress(sources)).report;
  const isBorrowed = (row: ScanCoverage) => row.status === 'full' && sources.contextOf(row) !== undefined;
  if (context) return coverage.map((row) => ({ ...row, borrowed: isBorrowed(row) }));
  // A file may be Rollcall's own way in, so it is not second-guessed.
  const names = coverage.flatMap((row) => (row.flavour === 'eks' && isBorrowed(row) && row.cluster) || []);
  if (names.length > 0 && !options.principal)
    note(`Read through the kubeconfig, and not tried without it: ${listOf(names)}.`);
  return coverage;
}

async function readCoverage(options: OnboardOptions): Promise<AccessRow[]> {
  // A deployment is in one account, and a pattern names many.
  if (options.scan || isPattern(options.profile ?? '')) return scanCoverage(options);
  const api = await connectApi(options).catch((error: unknown) => {
    const isUndeployed = error instanceof InputError && /^(There is no stack|No region is set)/.test(error.message);
    if (!isUndeployed || options.stack) throw error;
  });
  // The API filters by one account.
  const account = options.account?.length === 1 ? options.account[0] : undefined;
  if (api) return collect(api.items<AccessRow>('/coverage', { account, region: options.clusterRegion }));
  note(
    'No deployment was found here, so this scans with your credentials. To use a deployment, give its --region and --profile.',
  );
  return scanCoverage(options);
}

/** A cluster whose manifest is confined stays so. */
function assetsOf(podNamespaces: readonly string[], confined = false): OnboardingAssets {
  const manifestOf = ({ flavour = 'eks', confinedTo }: ClusterAccessRow) =>
    rbacManifest({
      podNamespaces: [...podNamespaces, ...(confinedTo ?? [])],
      confined: confined || confinedTo !== undefined,
      serviceAccount: flavour !== 'eks',
    });
  const template = createRequire(import.meta.url).resolve('eks-rollcall/templates/relay.yaml');
  return { manifestOf, serviceAccount: SERVICE_ACCOUNT, relayTemplate: readFileSync(template, 'utf8') };
}

export async function onboard(options: OnboardOptions): Promise<void> {
  if (options.serviceAccount && !options.manifest) throw new InputError('--service-account needs --manifest.');
  const settings = await settingsOf(options);
  const podNamespaces = withPodNamespaces(settings?.podNamespaces, options.podNamespace);
  if (options.manifest) return void process.stdout.write(rbacManifest({ ...options, podNamespaces }));

  const relayRole = settings && { rolePath: settings.rolePath, permissionsBoundary: settings.permissionsBoundary };
  const selection = { ...selectionOf(options), relayRole };
  const rows = (await readCoverage(options)).filter((row) => isInScope(row, selection));
  const unseen = rows.filter(({ status }) => status === 'blind' || status === 'not-swept');
  if (unseen.length > 0) {
    const places = unseen.map(({ account, region, cluster }) => [account, region, cluster].filter(Boolean).join('/'));
    note(
      `Left out, because nothing could be read there: ${listOf(places)}. To see why, run rollcall coverage or rollcall scan.`,
    );
  }
  const unknown = selection.clusters.filter((name) => !rows.some(({ cluster }) => cluster === name));
  if (unknown.length > 0)
    throw new InputError(
      printable(`No cluster named ${listOf(unknown)} is in the accounts and regions that were read.`),
    );

  const plan = planOnboarding(rows, selection);
  if (plan.eks.length + plan.selfRun.length === 0)
    return note(
      options.upgrade
        ? 'No cluster that Rollcall has access to has anything to upgrade.'
        : rows.some(({ cluster }) => cluster)
          ? 'Rollcall already has access to every cluster that it found.'
          : 'No cluster was found.',
    );
  const assets = assetsOf([...podNamespaces, ...rows.flatMap((row) => row.podNamespaces ?? [])], options.confined);
  const render = options.format === 'terraform' ? onboardingTerraform : onboardingScript;
  process.stdout.write(render(plan, assets));
  // They head what was printed too, but that usually goes to a file.
  for (const lines of noticesOf(plan)) for (const line of ['', ...lines]) note(line);
}
