import { createReadStream } from 'node:fs';
import { type Journal, journalCauses, readJournal } from '../../../shared/analysis/journal/causes.js';
import { MAX_JOURNAL_BYTES, TOO_LARGE } from '../../../shared/analysis/journal/open.js';
import { enterAccount } from '../../../shared/audit/member.js';
import { openUserData } from '../../../shared/aws/boot-output.js';
import { openSession } from '../../../shared/aws/session.js';
import { failedAtStage } from '../../../shared/model/boot-stages.js';
import { InputError } from '../../../shared/model/errors.js';
import { type Cause, CONFIDENCES, type Finding, isFirm } from '../../../shared/model/finding.js';
import { isInstanceId } from '../../../shared/model/finding-names.js';
import { found, ifRead } from '../../../shared/model/reading.js';
import { fileProblem } from '../../../shared/text/file-error.js';
import { type Secrets, unknownSecrets } from '../../../shared/text/masking/values.js';
import type { ScanSources } from './sources.js';

/** Where an instance is, as far as that is known. */
export interface Whereabouts {
  account: string;
  region: string;
  cluster: string;
  privateIp?: string;
}

async function bytesOf(path: string): Promise<Buffer> {
  if (path === '-' && process.stdin.isTTY) throw new InputError('nothing is piped to it');
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
    size += chunk.length;
    if (size > MAX_JOURNAL_BYTES) throw new InputError(TOO_LARGE);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** `id` may be a Node's name, which cannot be held against the journal yet. */
export async function loadJournal(path: string, id: string): Promise<Journal> {
  try {
    const journal = readJournal(await bytesOf(path));
    const { instance = id } = journal.from;
    if (isInstanceId(id) && instance !== id)
      throw new InputError(`it is from ${JSON.stringify(instance.slice(0, 40))}, not from ${id}`);
    return journal;
  } catch (error) {
    throw new InputError(
      `Cannot read the journal ${path === '-' ? 'on standard input' : JSON.stringify(path)}: ${fileProblem(error)}.`,
    );
  }
}

/** Never fails: without the instance's user data, less is quoted. */
async function secretsOf(id: string, sources?: ScanSources, where?: Whereabouts): Promise<Secrets> {
  const target = sources?.targets.find(({ account }) => account === where?.account);
  const unknown = unknownSecrets(where ? [where.cluster] : []);
  if (!target || !where || !sources?.settings.readUserData) return unknown;
  const { world, account, roleArn } = target;
  const { region } = where;
  const session = roleArn
    ? await enterAccount(world.aws, account, roleArn, { region })
    : found(openSession(world.aws, { region, account }));
  const opened = session.ok ? await ifRead(() => openUserData(session.value, id)) : undefined;
  // EC2 answers with no user data for a terminated instance.
  return opened && opened.facts.format !== 'empty' ? opened.secrets([where.cluster]) : unknown;
}

export const doubted = (causes: readonly Cause[], why: string): Cause[] =>
  causes.map((cause) => ({ ...cause, confidence: 'possible', evidence: [why, ...cause.evidence] }));

export async function causesIn(
  journal: Journal,
  id: string,
  sources?: ScanSources,
  where?: Whereabouts,
): Promise<Cause[]> {
  const causes = firmestFirst(journalCauses(journal, id, await secretsOf(id, sources, where)));
  const { address } = journal.from;
  return address && where?.privateIp && address !== where.privateIp
    ? doubted(
        causes,
        `The journal may be another machine's: its host is named after ${address}, and ${id} has ${where.privateIp}`,
      )
    : causes;
}

const firmestFirst = (causes: readonly Cause[]) =>
  causes.toSorted((a, b) => CONFIDENCES.indexOf(a.confidence) - CONFIDENCES.indexOf(b.confidence));

/** The finding with a journal's causes among its own. What the machine said comes before what was inferred as firmly. */
export function withCauses(finding: Finding, id: string, added: readonly Cause[]): Finding {
  const causes = firmestFirst([...added, ...finding.causes]);
  const best = causes.find((cause) => isFirm(cause) && cause.instances.includes(id));
  if (!best || !added.includes(best)) return { ...finding, causes };
  const boots = finding.boots.map((boot) =>
    boot.instance === id
      ? { ...boot, stages: failedAtStage(finding.kind, boot.stages, best.stage, best.summary) }
      : boot,
  );
  return { ...finding, causes, boots };
}
