import { createHash } from 'node:crypto';
import type { UserData } from '../model/evidence/boot.js';
import { looksLikeToml, readBottlerocket } from './bottlerocket.js';
import { readCloudConfig } from './cloud-config.js';
import { noteProxy, serviceEnvironment } from './environment.js';
import { filesUnder, type Host, newHost, Refusal } from './host.js';
import { looksLikeMime, type Part, readMime } from './mime.js';
import { looksLikeNodeConfig, readNodeConfigs } from './node-config.js';
import { looksLikePowerShell, readPowerShell } from './powershell.js';
import { readRecorded } from './recorded.js';
import { looksLikeIgnition, looksLikeKops, readIgnition, readKops } from './self-run.js';
import { runScript } from './shell/run.js';
import { standInFor, UNKNOWN } from './unknown.js';
import { textOf, unpack } from './unpack.js';

type Format = UserData['format'];

const NODE_CONFIG_TYPE = 'application/node.eks.aws';
const PER_BOOT_SCRIPTS = /^\/var\/lib\/cloud\/scripts\/per-(boot|instance|once)\/[^/]+$/;

/** cloud-init goes by the first line. The other readers have only one format each, so theirs is told by its looks. */
function formatOf(text: string): Format {
  const start = text.trimStart();
  if (!start) return 'empty';
  if (/^#(!|cloud-boothook)/.test(start)) return 'shell';
  if (/^#(cloud-config|include|part-handler)/.test(start)) return 'cloud-config';
  if (looksLikeMime(text)) return 'mime';
  if (looksLikePowerShell(text)) return 'powershell';
  if (looksLikeIgnition(text)) return 'ignition';
  if (looksLikeToml(text)) return 'toml';
  // A script that lacks its first line can hold a NodeConfig too.
  return looksLikeNodeConfig(text) && !/<<-? *["']?\w/.test(text) ? 'node-config' : 'text';
}

function withoutTemplating(text: string): string {
  if (!/^## *template: *jinja/i.test(text)) return text;
  return text
    .slice(text.indexOf('\n') + 1)
    .replace(/\{\{([^{}]*)\}\}/g, (_, source: string) => standInFor(source))
    .replace(/\{%[^{}]*%\}/g, UNKNOWN);
}

function formatOfPart({ type, nested }: Part, text: string, host: Host): Format {
  if (type === NODE_CONFIG_TYPE && !nested) return 'node-config';
  const looks = formatOf(text);
  if (looks === 'node-config') {
    host.partFaults.push({
      stops: ['nodeadm'],
      sure: true,
      problem: `the NodeConfig is in a MIME part that nodeadm skips`,
      remedy: `Put it in a top-level part with "Content-Type: ${NODE_CONFIG_TYPE}".`,
    });
    return 'text';
  }
  if (looks !== 'text' && looks !== 'mime') return looks;
  if (/^text\/(x-shellscript|cloud-boothook)/.test(type)) return 'shell';
  return /^text\/(cloud-config|x-include|part-handler)/.test(type) ? 'cloud-config' : 'text';
}

/** Reads each piece, and then runs the scripts in cloud-init's order. */
function readPieces(pieces: { format: Format; text: string }[], host: Host): void {
  const [early, scripts, late]: [string[], string[], string[]] = [[], [], []];
  for (const { format, text } of pieces) {
    if (format === 'shell') scripts.push(text.trimStart());
    else if (format === 'node-config') host.nodeConfigs.push(text);
    else if (format === 'toml') readBottlerocket(text, host);
    else if (format === 'powershell') readPowerShell(text, host);
    else if (format === 'ignition') readIgnition(text, host);
    else if (format === 'cloud-config' && !/^(#(include|part-handler|cloud-config-)|https?:)/.test(text.trimStart())) {
      const commands = readCloudConfig(text, host);
      early.push(commands.early);
      late.push(commands.late);
    } else if (format === 'cloud-config') host.opaque = true;
  }
  const perBoot = filesUnder(host, PER_BOOT_SCRIPTS).map(([, content]) => content);
  for (const script of [...early, ...perBoot, ...scripts, ...late]) {
    if (looksLikeKops(script)) host.bootstraps.push(readKops(script));
    runScript(script, host);
  }
}

function read(packed: Buffer, digest: string): UserData {
  const host = newHost();
  const bytes = unpack(packed, host);
  const text = withoutTemplating(textOf(bytes));
  const recorded = readRecorded(text);
  if (recorded) return recorded;

  const format = formatOf(text);
  const pieceOf = (part: Part) => {
    const body = withoutTemplating(textOf(unpack(part.body, host)));
    return { format: formatOfPart(part, body, host), text: body };
  };
  const pieces = format === 'mime' ? readMime(bytes, host).map(pieceOf) : [{ format, text }];
  readPieces(pieces, host);
  noteProxy(host, 'kubelet', new Map([...readNodeConfigs(host), ...serviceEnvironment(host, 'kubelet')]));

  const { bootstraps, opaque, usesProxy, proxies } = host;
  const works = bootstraps.some(({ missing }) => missing.length === 0);
  const faults = works ? host.faults : [...host.faults, ...host.partFaults];
  const names = new Set(bootstraps.flatMap(({ clusterName }) => clusterName ?? []));
  // Nothing that is stock runs plain text, but a custom AMI may read it.
  const understood = !opaque && !faults.some(({ sure }) => sure) && pieces.every((piece) => piece.format !== 'text');
  return {
    digest,
    joins: bootstraps.length > 0 ? 'yes' : understood ? 'no' : 'unknown',
    clusterName: names.size === 1 ? [...names][0] : undefined,
    format,
    opaque,
    bootstraps,
    faults,
    usesProxy,
    proxies,
  };
}

/** Reads any bytes, and never throws: what it cannot read is `refused`, with the reason. */
export function parseUserData(bytes: Buffer): UserData {
  const digest = createHash('sha256').update(bytes).digest('hex').slice(0, 16);
  try {
    return read(bytes, digest);
  } catch (error) {
    // A library's message is not passed on, since it may quote the text.
    const refused = error instanceof Refusal ? error.message : 'User data is in a form that Rollcall cannot read.';
    const nothing = { bootstraps: [], faults: [], usesProxy: false, proxies: [] };
    return { digest, joins: 'unknown', format: 'text', refused, opaque: true, ...nothing };
  }
}
