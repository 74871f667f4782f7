// Text that a person wrote for another to read. Here a word after "secret:" is the rest of a sentence far more often than
// a secret, and brackets, plus signs and links are no program's echo of its input.
import { isCommonWord, piecesOf, readsAsWord } from './common-words.js';
import { namedValues } from './names.js';
import { anyOf, HOST_NAME, IDENTIFIERS, isCommonAtom, outside, ROOTED_PATH } from './public-forms.js';
import { maskRandomWords } from './random.js';
import { untilStable } from './redact.js';
import { MASK, maskShapes } from './shapes.js';

/** What people say of a credential, beyond the words of programs' messages. */
const STATES = new Set(
  `
  ask blocked compromise cycle dead due flaky gone leak lost okay outage overdue renew rollover rotate same soon
  stolen stuck today tomorrow tonight weak yesterday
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

const firstWordOf = (text: string) => (text.split(' ', 1)[0] ?? '').replace(/^["'`(]+|["'`),.;:!?]+$/g, '');

function isKnown(word: string): boolean {
  const stem = word.toLowerCase().replace(/(?:s|ed|ing|ion|al|n't)$/, '');
  return (
    /^[A-Z]?[a-z']+$|^[A-Z]+$/.test(word) &&
    (isCommonWord(word) || STATES.has(stem) || STATES.has(`${stem}e`) || STATES.has(word.toLowerCase()))
  );
}

const isReference = (word: string) => TICKET.test(word) || LINK.test(word) || word.replace(NAME, '') === '';

/** Words, or a name made of words, such as `external-secrets` or `kube-system/pullSecret`. */
const isMadeOfWords = (word: string) =>
  word
    .split(/[-_./']/)
    .every(
      (atom) =>
        isCommonAtom(atom) ||
        /^(?:\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+)$/u.test(atom) ||
        (/^[a-z]+$/i.test(atom) && piecesOf(atom).every((piece) => readsAsWord(piece) || /^[A-Z]{2,4}$/.test(piece))),
    );

/** After "password", any word that says nothing of a password may be one. */
function isRemark(text: string): boolean {
  const word = firstWordOf(text);
  if (isReference(word)) return true;
  return (
    isKnown(word) &&
    (GRAMMAR.test(text) || /^\S*(?:ed|ing|ion)\b|^\S+[,.;]?$/.test(text)) &&
    !/^(?:admin|root|secret|password|test)$/i.test(text)
  );
}

/** After "secret" or "token" there may also come the name of one, or of what serves it. */
function isRemarkOrName(text: string): boolean {
  const word = firstWordOf(text);
  if (isKnown(word) || isReference(word)) return true;
  if (!isMadeOfWords(word) || /^\d+$/.test(word)) return false;
  const atoms = word.split(/[-_./]/);
  const isName = atoms.length > 1 && (atoms.length <= 3 || atoms.filter(isCommonAtom).length * 2 >= atoms.length);
  return isName || GRAMMAR.test(text) || /^\S+(?: \p{L}+){2}/u.test(text) || /[^ -~]/.test(word);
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
    const isAssigned = /=>?\s*\\?["']?$|["']\s*:\s*\\?["']?$/.test(before);
    if (!isAssigned && (isStrict ? isRemark(rest) : isRemarkOrName(rest))) continue;
    masked += text.slice(done, at) + MASK;
    done = at + value.length;
  }
  return masked + text.slice(done);
}

const TOLD =
  /(?<![\w./-])(pass(?:word|wd|phrase|code)|pwd?|token|secret|credentials?|creds|(?:api|access|secret|licen[cs]e|activation|auth)[ -]?(?:key|code))((?: (?:is|was|now|set|changed|reset|to))*:? )(?=(\S+))/gi;

/** "The password is X", and "with token X". */
function maskToldValues(text: string): string {
  let masked = '';
  let done = 0;
  for (const { 0: lead, 1: name = '', 2: joint = '', 3: value = '', index } of text.matchAll(TOLD)) {
    const at = index + lead.length;
    const word = firstWordOf(value);
    const isGiven = IS_PASSWORD.test(name) && /\w|:/.test(joint);
    const isHarmless = isGiven
      ? isKnown(word) || isReference(word)
      : isReference(word) || (isMadeOfWords(word) && !/^\d{4,}$/.test(word));
    if (isHarmless || at < done || value.includes(MASK) || !/[\p{L}\p{N}]/u.test(word)) continue;
    const start = at + value.indexOf(word);
    masked += text.slice(done, start) + MASK;
    done = start + word.length;
  }
  return masked + text.slice(done);
}

/** `user:password@host`, which `owner:name@example.com` is not. */
const LOGIN =
  /(?<=(?:^|[\s="'])[\w.@\\-]{1,100}:)(?![a-z.]+@[\w.-]+\.[a-z]{2,3}(?![\w:.-]*[\w:]))[^\s/@:"'=]{1,200}(?=@(?!sha\d)[a-z])/gi;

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
  const masked = maskToldValues(maskAssignments(maskShapes(text, opensSentence))).replace(LOGIN, MASK);
  return outside(masked, CITED, maskRandomWords);
}

/** On one line and with its secrets masked, and otherwise as it was typed. */
export const redactProse = (text: string): string =>
  untilStable(
    text
      .replace(/[\p{Cc}\u2028\u2029]+/gu, ' ')
      .replace(/\p{Bidi_Control}/gu, '')
      .trim(),
    maskProse,
  );
