// Secrets that are recognised by their looks or their place. Each pattern starts at a fixed word or at the start of a
// run, and cannot scan the same text twice, which keeps the redactor linear.

export const MASK = '[redacted]';

const PREFIXED = [
  /(AKIA|ASIA)[A-Z\d]{16}\b/,
  /eyJ[\w-]{8,}(\.[\w-]*){0,4}/,
  /k8s-aws-v1\.[\w-]+/,
  /(gh[pousr]|github_pat|dckr_pat|[sr]k_(live|test)|npm|hf|glsa|whsec)_\w{16,}/,
  /(gl(pat|rt|dt)|xox[a-z])-[\w-]{16,}/,
  // These could also start a resource's name, which has no long unbroken run.
  /(xapp|sk|tskey|pypi|NRAK)-[\w-]{0,60}?[A-Za-z\d]{20}[\w-]*/,
  /(hv[sbr]\.|sha256~|AIza|SG\.)[\w-]{16,}(\.[\w-]{16,})?/,
  /AGE-SECRET-KEY-\w+/,
  /K10[\da-f]{20,64}::\S+/,
];

/** Each keeps its first group, and masks the rest. */
const SHAPES: RegExp[] = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/g,
  // The end of a key whose start has scrolled away.
  /()(?<![\w+/=])(?:[A-Za-z\d+/=]{1,76}\r?\n){1,60}-----END [A-Z ]{0,30}PRIVATE KEY-----/g,
  // The user's name can hold an `@`, and the password anything.
  /(:\/\/)(?:[^\s/:]*:(?!\d{1,5}\/)(?:(?!:\/\/)[^\s"])*|[^\s/:"]+)(?=@)/g,
  /(:\/\/)[^\s/:"]{1,100}:(?!\d{1,5}\b)[^\n/"@]{1,100}(?=@)/g,
  // Go takes the password for a port when a sign in it ends the host early.
  /(invalid port \\?":)[^"\n]+|(?<=:\/\/)[^\s/:"]{1,100}:[^\s"]{1,200}(?=\\?": invalid port)/g,
  /((?:^|[\s="']))[\w.@\\-]+:[^\s/@:"'=]+(?=@(?!sha\d)[\w.-]+:\d)/g,
  /(hooks\.slack\.com\/\w+\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]+/g,
  /(\b(?:Authorization\\?["']?[:=] ?\\?["']?(?:Bearer|Basic|Token|Digest|Negotiate|AWS4-HMAC-SHA256) |(?:Set-)?Cookie: ))[^\r\n"']+/gi,
  // Any other scheme. In small letters the word starts a sentence as often as a header.
  /(\b(?:Authorization|AUTHORIZATION)\\?["']?[:=] ?\[?\\?["']?)(?!\[?redacted\])[\w-]{1,40} [^\r\n"']+/g,
  /(\bauthorization\\?["']?: ?\\?["']?)[A-Z][\w-]{1,40} [^\s"']+(?=["']|\s*$)/gm,
  /(\bBearer )(?![a-z]{1,14}\b(?![-.+/~=]\w))[\w.+/~=-]{8,}/g,
  /((?:^|\s)(?:-u|-U|--user|--proxy-user)[ =]?["']?[\w.@-]+:)(?!\/\/|node:|serviceaccount:)[^\s"']+/g,
  /(\b(?:login|sshpass|mysql\w{0,5}) (?:[^\s]{1,100} ){0,8}?-p ?)(?:"[^"\n]*"|'[^'\n]*'|\S+)/g,
  /(\baws configure set \w{0,30}(?:key|token)\w{0,5} |\bvault login )[^\s-]\S*/g,
  new RegExp(`()(?<![\\w-])(?:${PREFIXED.map(({ source }) => source).join('|')})`, 'g'),
];

/** A kubeadm bootstrap token. A host name could have the shape, but not on its own and with a digit in its last label. */
const KUBEADM_TOKEN = /(?<![\w./-])[a-z\d]{6}\.(?![a-z]{16})[a-z\d]{16}(?![\w-]|\.\w)/g;
/** Not after `/`, `:` or `-`, where it would be part of an ARN, a path or a name. */
const LONG_RUN = /(?<![\w+/.:-])[A-Za-z\d+/]{40,}={0,2}/g;

/** Random base64 changes between capitals, small letters and digits at most steps. CamelCase and hex do not. */
function looksRandom(run: string): boolean {
  if (!/[a-z]/.test(run) || !/[A-Z]/.test(run)) return false;
  // The length of an AWS secret key.
  if (run.length === 40 && /\d/.test(run) && /^\w+[+/]/.test(run)) return true;
  return (run.match(/[A-Z]+|[a-z]+|\d+/g)?.length ?? 0) / run.length > 0.42;
}

/** `isHarmless` may spare a value, given the words that led to it. */
export const maskShapes = (text: string, isHarmless?: (lead: string, value: string) => boolean): string =>
  SHAPES.reduce(
    (masked, shape) =>
      masked.replace(shape, (whole, lead = '') => (isHarmless?.(lead, whole.slice(lead.length)) ? whole : lead + MASK)),
    text,
  )
    .replace(KUBEADM_TOKEN, MASK)
    .replace(LONG_RUN, (run) => (looksRandom(run) ? MASK : run));
