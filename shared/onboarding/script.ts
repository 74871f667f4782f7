import { accountLabel } from '../model/fleet.js';
import { KUBERNETES_GROUP } from '../model/names.js';
import { sh } from '../text/shell.js';
import { listOf } from '../text/words.js';
import {
  admitCommand,
  allowSourceCommand,
  applyManifestCommands,
  arnWordOf,
  associatePolicyCommand,
  replaceEntryCommands,
  showModeCommand,
} from './access-commands.js';
import { configMapComments, endpointComments, noticeComments } from './notices.js';
import {
  type ClusterAccessRow,
  clusterLabel,
  comment,
  type EksStep,
  namedManifests,
  type OnboardingAssets,
  type OnboardingPlan,
  type RelayStep,
  type RuleStep,
} from './plan.js';
import type { Ways } from './ways.js';

const OPENING = `#!/bin/sh
# Gives Rollcall read-only access to clusters. Read it, then run it as an administrator of each account.
status=0
failed() { status=1; }`;

const BEFORE_EKS = `export AWS_PAGER=
account=$(aws sts get-caller-identity --query Account --output text) || exit`;

const SCRATCH = `scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT`;

const KUBECONFIG = `# Your own kubeconfig, and its current context, are not changed.
export KUBECONFIG="$scratch/kubeconfig"`;

const RELAY_FILE = '"$scratch/relay.yaml"';

/** An entry that was not seen to be stale may work, and hold someone's other rights, so the script does not delete it. */
const CHECK_ENTRY = `# For an access entry that could not be created. One that exists with the group will do, so this script can be run again.
check_entry() {
  entry="--region $1 --cluster-name $2 --principal-arn $3"
  groups=$(aws eks describe-access-entry --region "$1" --cluster-name "$2" --principal-arn "$3" \\
    --query "join(' ', accessEntry.kubernetesGroups || \\\`[]\\\`)" --output text) || { failed; return; }
  case " $groups " in
  *' ${KUBERNETES_GROUP} '*)
    printf '%s\\n' >&2 \\
      "$2 has this access entry already. If it still refuses $3, the entry is older than the role or user. Replace it, in account $account:" \\
      "  aws eks delete-access-entry $entry" \\
      "  aws eks create-access-entry $entry --kubernetes-groups $groups"
    ;;
  *)
    failed
    printf '%s\\n' >&2 \\
      "$2 has an access entry for $3 without the group ${KUBERNETES_GROUP}. Add it, in account $account:" \\
      "  aws eks update-access-entry $entry --kubernetes-groups ${KUBERNETES_GROUP} $groups"
    ;;
  esac
}`;

const UNLESS_EXISTS = `# Runs a command that creates something. What exists already is left as it is, so this script can be run again.
unless_exists() {
  { said=$("$@" 2>&1 >&3); } 3>&1 && return
  case $said in *ResourceInUseException* | *InvalidPermission.Duplicate*) return 0 ;; esac
  printf '%s\\n' "$said" >&2
  return 1
}`;

const indent = (text: string) => text.replace(/^(?=.)/gm, '  ');
const heredoc = (name: string, yaml: string) => `${name}() {\ncat <<'MANIFEST'\n${yaml}MANIFEST\n}`;

const say = (...lines: string[]) => `${sh`printf '%s\\n' ${lines}`} >&2`;

function admitLines(step: EksStep): string[] {
  const { access, principal, stale } = step;
  const replace = replaceEntryCommands(step, principal, stale);
  if (stale)
    return [
      comment(`Role ${principal.name} was recreated, and its access entry still belongs to the deleted role.`),
      ...replace.map((command) => `${command} || failed`),
    ];
  const admit = admitCommand(step, access.authenticationMode, principal);
  if (access.authenticationMode === 'CONFIG_MAP') return [`${admit} || failed`];
  return [`${admit} || ${sh`check_entry ${step.region} ${step.cluster}`} ${arnWordOf(principal)}`];
}

/** The entry gets the group too, so that the manifest can be added later with no other change. */
function policyLines(step: EksStep): string[] {
  const { access, principal, stale } = step;
  const grant = [
    ...(stale ? admitLines(step) : [`unless_exists ${admitCommand(step, 'API', principal)} || failed`]),
    `${associatePolicyCommand(step, access.arn, principal)} || failed`,
  ];
  if (access.authenticationMode !== 'CONFIG_MAP') return grant;
  const skipped = `Skipped ${step.cluster}, whose authentication mode is CONFIG_MAP: see the comment on it in this script.`;
  return [
    ...configMapComments(step),
    `case $(${showModeCommand(step)}) in`,
    'API*)',
    indent([...grant, ';;'].join('\n')),
    '*)',
    indent(`${say(skipped)}; failed\n;;`),
    'esac',
  ];
}

function manifestLines(step: EksStep, manifest: string): string[] {
  const { access } = step;
  return [
    ...(access.relay || access.publicOnly
      ? [comment('Its endpoint is restricted: run this where kubectl can reach it.')]
      : []),
    ...(step.admit ? admitLines(step) : []),
    `${applyManifestCommands(step, access.arn, manifest)} || failed`,
  ];
}

function eksBlock(step: EksStep, plan: OnboardingPlan, manifest: string): string {
  const outOfReach = `${step.cluster} still cannot be reached by Rollcall: see the comment on it in this script.`;
  return [
    comment(clusterLabel(step)),
    ...endpointComments(step, plan),
    ...(step.access.publicOnly && step.reason === 'unreachable' ? [`${say(outOfReach)}; failed`] : []),
    ...(plan.ways.rights === 'manifest' ? manifestLines(step, manifest) : policyLines(step)),
  ].join('\n');
}

const ruleBlock = ({ region, securityGroupId, clusters }: RuleStep, { sourceCidrs }: Ways): string =>
  [
    comment(`Port 443 of ${listOf(clusters, 10)}.`),
    ...sourceCidrs.map((source) => `unless_exists ${allowSourceCommand(region, securityGroupId, source)} || failed`),
  ].join('\n');

function relayBlock(step: RelayStep): string {
  const { region, stackName, onlyUpdate } = step;
  if (!onlyUpdate) return deployRelay(step);
  return [
    sh`if aws cloudformation describe-stacks --region ${region} --stack-name ${stackName} >/dev/null; then`,
    indent(deployRelay(step)),
    'else',
    indent(say(`Skipped ${stackName}. If this VPC has a relay from Terraform or the CDK, update it there.`)),
    'fi',
  ].join('\n');
}

function deployRelay({ region, stackName, clusters, parameters }: RelayStep): string {
  return [
    comment(`The relay for ${listOf(clusters, 10)}. Rollcall finds it by its name, with no redeploy.`),
    [
      sh`aws cloudformation deploy --region ${region} --stack-name ${stackName}`,
      `--template-file ${RELAY_FILE}`,
      '--no-fail-on-empty-changeset --capabilities CAPABILITY_IAM CAPABILITY_AUTO_EXPAND --parameter-overrides',
      `${Object.entries(parameters)
        .map(([key, value]) => sh`${`${key}=${value}`}`)
        .join(' \\\n  ')} || failed`,
    ].join(' \\\n  '),
  ].join('\n');
}

/** Another account may have a cluster of the same name, so an account's commands run only with its credentials. */
function accountBlock(first: EksStep, plan: OnboardingPlan, manifestOf: (step: EksStep) => string): string {
  const isOwn = ({ account }: { account: string }) => account === first.account;
  const blocks = [
    // First, since whoever applies the manifest may need the same way in.
    ...plan.rules.filter(isOwn).map((rule) => ruleBlock(rule, plan.ways)),
    ...plan.eks.filter((step) => isOwn(step) && step.grant).map((step) => eksBlock(step, plan, manifestOf(step))),
    ...plan.relays.filter(isOwn).map(relayBlock),
  ];
  return [
    comment(`Account ${accountLabel(first)}`),
    `if [ "$account" = ${sh`${first.account}`} ]; then`,
    indent(blocks.join('\n\n')),
    'else',
    indent(`${sh`echo ${`Skipped account ${first.account}: run this again with its credentials.`}`} >&2`),
    'fi',
  ].join('\n');
}

function selfRunBlock(row: ClusterAccessRow, manifest: string, { serviceAccount }: OnboardingAssets): string {
  const name = [row.account, row.region, row.cluster.replace(/[^\w.-]/g, '-')];
  const [file, secret] = [`rollcall-${name.join('-')}.kubeconfig`, [KUBERNETES_GROUP, ...name].join('/')];
  const inCluster = sh`kubectl --context "$context" --namespace ${serviceAccount.namespace}`;
  const inFile = sh`kubectl --context "$context" --kubeconfig ${file} config`;
  const entry = { cluster: row.cluster, account: row.account, region: row.region, secret };
  const commands = [
    `${manifest} | kubectl --context "$context" apply -f -`,
    `${inCluster} ${sh`wait secret/${serviceAccount.tokenSecret} --for ${'jsonpath={.data.token}'}`} >/dev/null`,
    `token=$(${inCluster} ${sh`get secret ${serviceAccount.tokenSecret} -o ${'go-template={{.data.token | base64decode}}'}`})`,
    sh`(umask 077 && kubectl --context "$context" config view --minify --flatten >${file})`,
    `${inFile} unset users`,
    `${inFile} set-credentials ${KUBERNETES_GROUP} --token "$token"`,
    `${inFile} set-context "$context" --user ${KUBERNETES_GROUP} || failed`,
  ];
  return [
    comment(`Account ${accountLabel(row)}: the self-run cluster ${clusterLabel(row)}`),
    comment("This writes a read-only kubeconfig. First set context to an administrator's kubectl context for it."),
    'context=',
    'if [ -n "$context" ]; then',
    indent(commands.join(' &&\n')),
    'else',
    indent(`${sh`echo ${`Skipped ${name.join('/')}: set its context in this script.`}`} >&2`),
    'fi',
    comment(
      'Give the file to rollcall scan with --kubeconfig. For a deployment, store it in the account and region of',
    ),
    comment('the stack, add the entry to kubeconfigs in rollcall.config.yaml, and deploy:'),
    comment(sh`  aws secretsmanager create-secret --name ${secret} --secret-string ${`file://${file}`}`),
    comment(`  - ${JSON.stringify(entry)}`),
  ].join('\n');
}

/** The template is long, so it follows the commands, which are what a reader wants to see. */
const withRelayTemplate = (accounts: string[], template: string): string[] => [
  `accounts() {\n${indent(accounts.join('\n\n'))}\n}`,
  `${comment('templates/relay.yaml, from the package eks-rollcall.')}\ncat >${RELAY_FILE} <<'TEMPLATE' || exit\n${template}TEMPLATE`,
  'accounts',
];

const createsEntry = ({ admit, stale, access }: EksStep) =>
  admit && !stale && access.authenticationMode !== 'CONFIG_MAP';

function eksParts(plan: OnboardingPlan, assets: OnboardingAssets): string[] {
  const { eks, ways, rules, relays } = plan;
  if (eks.length === 0) return [];
  const hasManifest = ways.rights === 'manifest';
  const { names, nameOf } = namedManifests('manifest', hasManifest ? eks : [], assets);
  const accounts = eks
    .filter((step, i) => eks[i - 1]?.account !== step.account)
    .map((first) => accountBlock(first, plan, nameOf));
  return [
    ...[...names].map(([text, name]) => heredoc(name, text)),
    ...(hasManifest && eks.some(createsEntry) ? [CHECK_ENTRY] : []),
    ...(!hasManifest || rules.length > 0 ? [UNLESS_EXISTS] : []),
    [BEFORE_EKS, ...(hasManifest || relays.length > 0 ? [SCRATCH] : []), ...(hasManifest ? [KUBECONFIG] : [])].join(
      '\n',
    ),
    ...(relays.length > 0 ? withRelayTemplate(accounts, assets.relayTemplate) : accounts),
  ];
}

/** A script to read, and then to run once with each account's credentials. */
export function onboardingScript(plan: OnboardingPlan, assets: OnboardingAssets): string {
  const { names, nameOf } = namedManifests('self_run_manifest', plan.selfRun, assets);
  return `${[
    OPENING,
    ...noticeComments(plan),
    ...[...names].map(([text, name]) => heredoc(name, text)),
    ...plan.selfRun.map((row) => selfRunBlock(row, nameOf(row), assets)),
    ...eksParts(plan, assets),
    'exit "$status"',
  ].join('\n\n')}\n`;
}
