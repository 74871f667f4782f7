/** Whom a cluster has to let in. */
export interface Principal {
  type: 'role' | 'user';
  name: string;
  /** With its path, as an access entry wants it. Unknown when all that we have is a session, which drops the path. */
  arn?: string;
  /** Without a role's path, as aws-auth wants it. */
  mappedArn: string;
}

const PRINCIPAL_ARN = /^arn:([a-z-]+):(?:iam|sts)::(\d{12}):(role|user|assumed-role)\/(\S+)$/;

/** From the ARN of a role, a role's session or a user. Undefined for anything else. */
export function principalOf(arn: string | undefined): Principal | undefined {
  const [whole, partition, account, type, rest = ''] = PRINCIPAL_ARN.exec(arn ?? '') ?? [];
  if (!whole) return undefined;
  const name = rest.split('/').at(type === 'assumed-role' ? 0 : -1) ?? '';
  if (type === 'user') return { type, name, arn: whole, mappedArn: whole };
  const mappedArn = `arn:${partition}:iam::${account}:role/${name}`;
  return { type: 'role', name, mappedArn, ...(type === 'role' && { arn: whole }) };
}
