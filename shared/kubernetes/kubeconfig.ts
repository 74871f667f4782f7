import * as z from 'zod';
import { InputError } from '../model/errors.js';
import { requirementOf } from '../text/requirement.js';
import { readYamlAs } from '../text/yaml.js';

/** kubectl writes `null` or `""` for what is not set. */
const optional = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());
const text = optional(z.string());
const listOf = <T extends z.ZodType>(item: T) => optional(z.array(item)).transform((items) => items ?? []);
/** A name such as 2024 is a number to YAML. */
const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);

const serverSchema = z.object({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'tls-server-name': text,
  'proxy-url': text,
  'insecure-skip-tls-verify': optional(z.boolean()),
});

const execSchema = z.object({
  command: z.string(),
  args: listOf(word),
  env: listOf(z.object({ name: z.string(), value: optional(word) })),
  apiVersion: text,
  interactiveMode: text,
  provideClusterInfo: optional(z.boolean()),
});

const userSchema = z.object({
  token: text,
  tokenFile: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  exec: optional(execSchema),
  'auth-provider': optional(z.object({ config: optional(z.object({ 'id-token': text })) })),
  as: text,
  'as-groups': listOf(z.string()),
});

const fileSchema = z.object({
  'current-context': optional(word),
  clusters: listOf(z.object({ name: word, cluster: optional(serverSchema) })),
  users: listOf(z.object({ name: word, user: optional(userSchema) })),
  contexts: listOf(
    z.object({ name: word, context: optional(z.object({ cluster: optional(word), user: optional(word) })) }),
  ),
});

export type ExecEntry = z.infer<typeof execSchema>;

/** `dir` is where its file references start from. A kubeconfig from a secret has none, and may refer to no file. */
type Located<T> = T & { dir?: string };
export type Kubeconfig = Located<z.infer<typeof fileSchema>>;
export type ServerEntry = Located<z.infer<typeof serverSchema>>;
export type UserEntry = Located<z.infer<typeof userSchema>>;

export interface KubeContext {
  name: string;
  clusterName: string;
  server?: ServerEntry;
  user?: UserEntry;
  current: boolean;
  /** Its file is for one cluster only. */
  alone: boolean;
  /** The user asked for it, so it is for some cluster, whatever it is called. */
  chosen?: boolean;
}

/** Throws an `InputError`, which never quotes the text: any line of it may be a secret. */
export function parseKubeconfig(source: string, label: string, dir?: string): Kubeconfig {
  const reading = readYamlAs('go', source);
  if (reading.error)
    throw new InputError(`${label} is not valid YAML, ${reading.error.replace(/(.*?),? (at line \d+)/, '$2: $1')}.`);
  if (reading.unreadable)
    throw new InputError(
      `Rollcall cannot read the YAML of ${label} (${reading.unreadable}). If kubectl can, use what "kubectl config view --raw" prints.`,
    );
  const [content = null] = reading.documents;
  if (content === null) throw new InputError(`${label} is empty.`);
  const { data, error } = fileSchema.safeParse(content);
  if (!data) {
    const [mistake] = error.issues.map(
      (issue) => `${issue.path.join('.') || 'its top level'} ${requirementOf(issue, 'yaml')}`,
    );
    throw new InputError(`${label} is not a kubeconfig: ${mistake}.`);
  }
  if (data.clusters.length + data.users.length + data.contexts.length === 0)
    throw new InputError(`${label} is not a kubeconfig: it has no clusters, users or contexts.`);
  return { ...data, dir };
}

/**
 * kubectl merges files by name, which would pair one file's `admin` with another file's server. Here a context takes
 * its own file's entries, and from another file only one that no context there uses. Files that kubectl reads
 * `together` are meant to share entries, so there it takes any that its own file lacks.
 */
export function contextsOf(files: Kubeconfig[], { together = false } = {}): KubeContext[] {
  const sources = (own: Kubeconfig, key: 'cluster' | 'user', name: string | undefined) => [
    own,
    ...files.filter((file) => together || !file.contexts.some(({ context }) => context?.[key] === name)),
  ];
  return files.flatMap((own) =>
    own.contexts.map(({ name, context = {} }) => ({
      name,
      clusterName: context.cluster ?? '',
      server: sources(own, 'cluster', context.cluster).flatMap(({ clusters, dir }) =>
        clusters.filter((entry) => entry.name === context.cluster).map((entry) => ({ ...entry.cluster, dir })),
      )[0],
      user: sources(own, 'user', context.user).flatMap(({ users, dir }) =>
        users.flatMap((entry) => (entry.name === context.user && entry.user ? [{ ...entry.user, dir }] : [])),
      )[0],
      current: name === own['current-context'],
      alone: new Set(own.contexts.map((entry) => entry.context?.cluster)).size === 1,
    })),
  );
}
