const ROLE_ARN = /^arn:([^:]+):(?:iam::(\d+):role\/(?:.*\/)?([^/]+)|sts::(\d+):assumed-role\/([^/]+)\/.+)$/i;

/** A role's ARN without its path, from that or from a session's ARN. This is all that STS tells an authenticator. */
export function pathlessArn(arn: string): string | undefined {
  const match = ROLE_ARN.exec(arn);
  return match ? `arn:${match[1]}:iam::${match[2] ?? match[4]}:role/${match[3] ?? match[5]}` : undefined;
}

/** The name of a role or an instance profile. */
export const iamNameOf = (arn: string): string => (pathlessArn(arn) ?? arn).split('/').at(-1) ?? arn;

/** A role's name is unique in its account, whatever its path and letter case. */
export function sameRole(a: string | undefined, b: string | undefined): boolean {
  const role = pathlessArn(a ?? '')?.toLowerCase();
  return role !== undefined && role === pathlessArn(b ?? '')?.toLowerCase();
}
