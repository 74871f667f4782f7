import { expect, it } from 'vitest';
import { nameInPaste } from '../../shared/text/pasted.js';

const ID = 'i-0123456789abcdef0';

it.each([
  [` "${ID.toUpperCase()}",\n`, ID],
  [`“${ID}”.`, ID],
  [`\`i\u2011\u200b0123456789abcdef0\``, ID],
  [`aws:///eu-west-1a/${ID}`, ID],
  [`${ID}.eu-west-1.compute.internal`, ID],
  ['rollcall show f-0123456789ab', 'f-0123456789ab'],
  ['golden (ami-0123456789abcdef0)', 'ami-0123456789abcdef0'],
  ['node/IP-10-0-1-5.ec2.internal', 'ip-10-0-1-5.ec2.internal'],
  ['arn:aws:eks:eu-west-1:111122223333:cluster/Shop', 'shop'],
  ['1111-2222-3333', '111122223333'],
  ['web-i-01234567', 'web-i-01234567'],
  ["'Big  Data'", 'big data'],
  ['""', ''],
])('takes %j for %j', (text, name) => expect(nameInPaste(text)).toBe(name));
