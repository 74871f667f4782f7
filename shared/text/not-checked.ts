import { groupBy } from './group-by.js';
import { truncate } from './truncate.js';
import { listOf } from './words.js';

/** An entry of a finding's `unchecked`. `call` is `service:Operation`, `kubernetes:resource`, a rule's id or a step. */
interface SkippedCheck {
  call: string;
  reason: string;
}

const MAX_REASON_CHARS = 160;

/** Only the calls whose own name does not say what Rollcall reads with them. */
const READS: Record<string, string> = {
  'cloudtrail:LookupEvents': 'CloudTrail events',
  'ec2:DescribeInstanceAttribute': 'user data',
  'ec2:DescribeVpcAttribute': "the VPC's DNS settings",
  'eks:ListInsights': "EKS's upgrade insights",
  'iam:SimulatePrincipalPolicy': "the node role's permissions",
  'kubernetes:configmaps': 'the aws-auth ConfigMap',
  'kubernetes:connect': 'the Kubernetes API',
  'logs:FilterLogEvents': 'control-plane logs',
  'sts:AssumeRole': 'the member role',
};

const isRuleId = (call: string): boolean => /^[\w-]+\/[\w-]+$/.test(call);

/** "DescribeNatGateways" and "nodeRole" become "NAT gateways" and "node role". */
const wordsOf = (name: string): string =>
  name
    .replace(/^(Describe|Get|List)(?=[A-Z])/, '')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/\b(acl|cni|dhcp|dns|nat|vpc)(?=s?\b)/g, (acronym) => acronym.toUpperCase());

/** What a call reads, in the words of the AWS console. A new call needs no entry here. */
export function whatIsRead(call: string): string {
  if (isRuleId(call)) return `rule ${call}`;
  const [, service, name, purpose] = /^([\w-]+):(\w+)(.*)$/.exec(call) ?? [];
  if (!name) return wordsOf(call);
  return `${READS[`${service}:${name}`] ?? (service === 'kubernetes' ? `Kubernetes ${name}` : wordsOf(name))}${purpose}`;
}

/** A reason's first sentence, to go in brackets. A name such as CloudTrail or EC2 keeps its capital. */
export function inShort(reason: string): string {
  const [sentence = ''] = reason.split(/\.(?: |$)/);
  return truncate(sentence, MAX_REASON_CHARS).replace(/^(?!Rollcall|Karpenter|Kubernetes|Node)[A-Z][a-z]* /, (word) =>
    word.toLowerCase(),
  );
}

/** "control-plane logs (switched off for this cluster)": one text for each reason. */
export const notCheckedTexts = (skipped: readonly SkippedCheck[]): string[] =>
  groupBy(skipped, ({ reason }) => inShort(reason)).map(
    (same) => `${listOf(same.map(({ call }) => whatIsRead(call)))} (${inShort(same[0].reason)})`,
  );
