// Text that a person wrote for another to read. Here a word after "secret:" is the rest of a sentence far more often than
// a secret, and brackets, plus signs and links are no program's echo of its input.
import { isCommonWord, piecesOf, readsAsWord } from './common-words.js';
import { namedValues } from './names.js';
import { anyOf, HOST_NAME, IDENTIFIERS, isCommonAtom, outside, ROOTED_PATH } from './public-forms.js';
import { maskRandomWords } from './random.js';
import { untilStable } from './redact.js';
import { MASK, maskShapes } from './shapes.js';

/** What people say of a credential. Any other word, however common, may be one. */
const STATES = new Set(
  `
  already ask bad being blocked broken change compromise cycle dead delete deny disable down due empty expire expiry
  fail flaky gone incorrect invalid leak locked lost managed mismatch missing need no okay outage overdue pending
  refuse reject remove renew replace reset revoke rollover rotate same soon stale still stolen stored stuck sync tbd
  today todo tomorrow tonight unavailable unchanged unknown update wait weak wrong yesterday
`
    .trim()
    .split(/\s+/),
);
/** A sentence has one of these, and a passphrase seldom does. */
const GRAMMAR =
  /(?:^| )(?:is|are|was|were|has|have|had|be|been|will|can(?:not)?|not|\w+n't|the|an?|of|to|in|on|at|by|for|from|with|until|after|since|and|but|so|see)(?= |$)/i;
const TICKET = /^(?:[A-Z]{2,10}-\d{1,7}|(?:INC|CHG|REQ|RITM|PRB)\d{4,10}|#\d{1,7}|[a-z]{0,10}#\d{1,7})$/;
const LINK = /^https?:\/\//;
const NAME = anyOf([IDENTIFIERS, HOST_NAME, ROOTED_PATH, /\b\d{4}-\d\d-\d\d\b|\b\d\d?:\d\d\b/]);

const firstWordOf = (text: string) => (text.split(/\s/, 1)[0] ?? '').replace(/^["'`(]+|["'`),.;:!?]+$/g, '');

const isSpelledAsWord = (word: string) => /^[A-Z]?[a-z']+$|^[A-Z]+$/.test(word);

/** A word that says what became of a credential, or one that only holds a sentence together. */
function isState(word: string): boolean {
  const stem = word.toLowerCase().replace(/(?:s|ed|ing|ion|al)$/, '');
  const forms = [word.toLowerCase(), stem, `${stem}e`];
  return isSpelledAsWord(word) && (GRAMMAR.test(word) || forms.some((form) => STATES.has(form)));
}

const isKnown = (word: string) => isState(word) || (isSpelledAsWord(word) && isCommonWord(word));

const isReference = (word: string) => TICKET.test(word) || LINK.test(word) || word.replace(NAME, '') === '';

/** Several words that are not of this field, joined or run together. */
function isPassphrase(atoms: string[]): boolean {
  if (atoms.some((atom) => /^[a-z]{15,}$/.test(atom) && !isCommonWord(atom))) return true;
  return atoms.length >= 3 && atoms.filter(isCommonAtom).length * 3 < atoms.length;
}

const isWord = (atom: string) =>
  isCommonAtom(atom) ||
  /^(?:\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+)$/u.test(atom) ||
  (/^[a-z]+$/i.test(atom) && piecesOf(atom).every((piece) => readsAsWord(piece) || /^[A-Z]{2,4}$/.test(piece)));

/** A word, a small number, or a name made of these, such as `external-secrets` or `kube-system/pullSecret`. */
function isMadeOfWords(word: string): boolean {
  const atoms = word.split(/[-_./']/);
  return atoms.every(isWord) && !isPassphrase(atoms) && !/^[\d-]{4,}$/.test(word);
}

/** After "password", any word that says nothing of a password may be one. */
function isRemark(text: string): boolean {
  const word = firstWordOf(text);
  if (LINK.test(word) || word === MASK) return true;
  return isState(word) && (GRAMMAR.test(text) || /^\S*(?:ed|ing|ion)\b|^\S+$/.test(text));
}

/** After "secret" or "token" there may also come the name of one, or of what serves it. */
function isRemarkOrName(text: string): boolean {
  const word = firstWordOf(text);
  if (isState(word) || isReference(word)) return true;
  if (!isMadeOfWords(word) || /^\d{3}/.test(word)) return false;
  // Such scripts have no spaces, so this may be a whole sentence.
  if (/^\p{Lo}/u.test(word)) return true;
  const atoms = word.split(/[-_./]/);
  if (atoms.length > 1) return atoms.some(isCommonAtom);
  // One word is a name only if the sentence goes on.
  return GRAMMAR.test(text) || /^\S+(?: \p{L}+){2}/u.test(text) || (isKnown(word) && /^\S+ \S/.test(text));
}

const IS_PASSWORD = /pass(?:word|wd|phrase|code)?$|^pwd?$/i;
/** As a variable or a field is spelled, and a sentence is not. */
const IS_VARIABLE = /[_.]|[a-z][A-Z]|^[Xx]-/;

/** `name: value`, `name=value` and `--name value`. */
function maskAssignments(text: string): string {
  let masked = '';
  let done = 0;
  for (const { name, value, at } of namedValues(text)) {
    const before = text.slice(0, at);
    const rest = text.slice(at);
    const isStrict = IS_PASSWORD.test(name) || name.startsWith('-') || IS_VARIABLE.test(name);
    const isAssigned = /=>?\s*$|["']$|["']\s*:\s*$/.test(before);
    if (name.startsWith('-') && !isAssigned && /^(?:flag|option|argument)s?$/.test(value)) continue;
    if (!isAssigned && (isStrict ? isRemark(rest) : isRemarkOrName(rest))) continue;
    masked += text.slice(done, at) + MASK;
    done = at + value.length;
  }
  return masked + text.slice(done);
}

/** "Key" and "licence" have other meanings, so they count only beside a word that is said of a credential. */
const REFUSED = /\b(?:invalid|bad|wrong|incorrect|expired|revoked|rejected) /;
const AFTER_REFUSED = new RegExp(`${REFUSED.source}$`, 'i');
const CREDENTIAL = anyOf([
  /pass(?:word|wd|phrase|code)|pwd?|token|secret|credentials?|creds/,
  /(?:api|access|secret|licen[cs]e|activation|auth)[ -]?(?:key|code)/,
  new RegExp(`(?<=${REFUSED.source})(?:key|licen[cs]e)`),
  /(?<!KMS )(?:key|licen[cs]e)(?= \S+ (?:is |was |has )?(?:invalid|incorrect|rejected|refused|revoked|expired))/,
]);
const JOINT = /(?: (?:for|of)(?: [\w-]+){1,3}(?= (?:is|was) ))?(?: (?:is|was|now|set|changed|reset|to))*:? /;
const TOLD = new RegExp(`(?<![\\w./-])(${CREDENTIAL.source})(${JOINT.source})(?=(\\S+))`, 'gi');

/** "The password is X", and "with token X". */
function maskToldValues(text: string): string {
  let masked = '';
  let done = 0;
  for (const { 0: lead, 1: name = '', 2: joint = '', 3: value = '', index } of text.matchAll(TOLD)) {
    const at = index + lead.length;
    const word = firstWordOf(value);
    // As a program quotes what it refused.
    const isEchoed =
      !/^secret$/i.test(name) &&
      AFTER_REFUSED.test(text.slice(0, index)) &&
      (joint.includes(':') || /^["'`]/.test(value) || at + value.length === text.length);
    const isGiven = isEchoed || (IS_PASSWORD.test(name) && /\w|:/.test(joint));
    const isHarmless = isReference(word) || (isGiven ? isKnown(word) : isMadeOfWords(word));
    if (isHarmless || at < done || value.includes(MASK) || !/[\p{L}\p{N}]/u.test(word)) continue;
    const start = at + value.indexOf(word);
    masked += text.slice(done, start) + MASK;
    done = start + word.length;
  }
  return masked + text.slice(done);
}

const OTHER_PLACES = anyOf([
  // `user:password@host`, which `owner:name@example.com` is not.
  /(?<=(?:^|[\s="'])[\w.@\\-]{1,100}:)(?![a-z.]+@[\w.-]+\.[a-z]{2,3}(?![\w:.-]*[\w:]))[^\s/@:"'=]{1,200}(?=@(?!sha\d)\w)/,
  /(?<=[?&](?:k|key|code)=)[^\s&"']+/,
  /(?<=["']--?[\w-]{0,40}(?:token|password|secret|key)["'], ?["'])[^"']+/,
]);

/** A header's name can open a sentence too. */
const opensSentence = (lead: string, value: string) =>
  /^(?:Authorization: |Cookie: |Bearer )$/i.test(lead) &&
  isKnown(firstWordOf(value).split('-')[0] ?? '') &&
  value.split(' ').every((word) => isMadeOfWords(firstWordOf(word)) || isReference(firstWordOf(word)));

/** Ids that people cite. They are random, but give access to nothing. */
const CITED = anyOf([
  /\b(?:[Cc]ommits?|[Rr]evert(?:s|ed|ing)?|[Rr]evision|SHA|sha|[Dd]eploy(?:s|ed|ing)?|[Bb]uild)[ :/]{1,2}[\da-f]{7,40}\b/,
  /\b(?:[Cc]ase|[Cc]hange|[Ii]ncident|[Tt]icket|[Uu]pdate|[Rr]efresh|[Rr]equest|[Rr]un|[Jj]ob)(?: (?:id|ID))?:? #?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/,
  /\b(?:[Ii]ncident|PagerDuty|PD)s?[ :/#]{1,3}[PQ][A-Z\d]{6,13}\b/,
  /\.slack\.com\/archives\/[A-Z\d]{9,13}(?:\/p\d{16})?(?:\?thread_ts=[\d.]+&cid=[A-Z\d]{9,13})?/,
  /\bdocs\.google\.com\/\w+\/d\/[\w-]+|\bnotion\.so\/[\w/-]+|\/d\/[\w-]{9,40}\/[a-z\d-]+/,
]);

function maskProse(text: string): string {
  const masked = maskToldValues(maskAssignments(maskShapes(text, opensSentence))).replace(OTHER_PLACES, MASK);
  return outside(masked, CITED, maskRandomWords);
}

/** On one line and with its secrets masked, and otherwise as it was typed. */
export function redactProse(text: string): string {
  // Both before and after: lines show where a pasted value ends, and joining them can bring one to its name.
  const oneLine = untilStable(text.replace(/\p{Bidi_Control}/gu, ''), maskProse).replace(
    /[\p{Cc}\u2028\u2029]+/gu,
    ' ',
  );
  return untilStable(oneLine.trim(), maskProse);
}
