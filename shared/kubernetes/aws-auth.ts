import { isCollection, parseDocument, visit } from 'yaml';
import type { AwsAuth, AwsAuthRow } from '../model/evidence/access.js';
import { excerpt } from '../text/redact.js';
import type { KubeReader } from './reader.js';

type Section = AwsAuthRow['section'];

export async function readAwsAuth(kube: KubeReader): Promise<AwsAuth | null> {
  const configMap = await kube.get<{ data?: Record<string, string> | null }>('awsAuth');
  return configMap && parseAwsAuth(configMap.data ?? {});
}

/** Reads the ConfigMap's data as the authenticator does: each section by itself, and keys in any letter case. */
export function parseAwsAuth(data: Record<string, string | undefined>): AwsAuth {
  const roles = parseList(data.mapRoles);
  return {
    rows: [
      ...roles.items.flatMap((item) => rowOf('mapRoles', item)),
      ...parseList(data.mapUsers).items.flatMap((item) => rowOf('mapUsers', item)),
    ],
    accounts: parseList(data.mapAccounts).items.map((account) => String(account).padStart(12, '0')),
    rolesProblem: roles.problem && excerpt(roles.problem, 200),
  };
}

function parseList(text = ''): { items: unknown[]; problem?: string } {
  if (['', '""', '``'].includes(text.trim())) return { items: [] };
  // Go's parser lets the last of two equal keys win, and reads only the first document.
  const document = parseDocument(text, { uniqueKeys: false, merge: true, logLevel: 'silent' });
  // The rest of the message quotes the source.
  let problem = document.errors.find((error) => error.code !== 'MULTIPLE_DOCS')?.message.replace(/:\n.*/s, '');
  visit(document, {
    Pair(_, { key }) {
      if (isCollection(key)) problem ??= 'A value that starts with {{ is read as a map unless it is quoted';
    },
  });
  if (problem) return { items: [], problem };
  try {
    const value: unknown = document.toJS() ?? [];
    return Array.isArray(value)
      ? { items: value }
      : { items: [], problem: 'It is not a list: each row starts with "- "' };
  } catch {
    return { items: [], problem: 'An alias in it cannot be resolved' };
  }
}

function rowOf(section: Section, item: unknown): AwsAuthRow[] {
  if (typeof item !== 'object' || item === null) return [];
  const fields = new Map<string, unknown>(Object.entries(item).map(([key, value]) => [key.toLowerCase(), value]));
  const own = fields.get(section === 'mapRoles' ? 'rolearn' : 'userarn');
  const arn = own ?? fields.get('rolearn') ?? fields.get('userarn');
  if (typeof arn !== 'string') return [];
  const username = fields.get('username');
  const groups = fields.get('groups');
  return [
    {
      section,
      arn: excerpt(arn, 2048),
      wrongKey: arn !== own,
      username: typeof username === 'string' ? excerpt(username) : '',
      groups: Array.isArray(groups) ? groups.map((group) => excerpt(String(group))) : [],
    },
  ];
}
