// Mail libraries repair what is broken, and here the breakage is the finding. nodeadm reads MIME with Go's strict
// parser and cloud-init with Python's forgiving one, so each fault says whom it stops.
import type { UserDataFault } from '../model/evidence/boot.js';
import type { Host } from './host.js';

export interface Part {
  type: string;
  body: Buffer;
  /** Inside another multipart, where nodeadm does not look. */
  nested: boolean;
}

const MAX_DEPTH = 4;
const BOTH: UserDataFault['stops'] = ['nodeadm', 'cloud-init'];

export const looksLikeMime = (text: string): boolean =>
  /^(MIME-Version|Content-Type|From|Number-Attachments)\b/i.test(text.trimStart()) &&
  /^[ \t]*Content-Type:[ \t]*multipart\//im.test(text);

function splitHeaders(lines: string[]) {
  const headers = new Map<string, string>();
  let last = '';
  let end = 0;
  for (const line of lines) {
    const [, name, value = ''] = /^([\w-]+):(.*)/.exec(line) ?? [];
    if (name && name !== 'apiVersion') {
      last = name.toLowerCase();
      headers.set(last, value.trim());
    } else if (last && /^[ \t]/.test(line)) headers.set(last, `${headers.get(last)} ${line.trim()}`);
    else break;
    end++;
  }
  const separated = lines[end] !== undefined && /^\r?$/.test(lines[end] ?? '');
  return { headers, separated, body: lines.slice(separated ? end + 1 : end) };
}

function decoded(lines: string[], encoding = ''): Buffer {
  // The line break before a boundary belongs to the boundary.
  const text = lines.join('\n').replace(/\r$/, '');
  if (/^base64$/i.test(encoding)) return Buffer.from(text, 'base64');
  if (!/^quoted-printable$/i.test(encoding)) return Buffer.from(text, 'latin1');
  const byteOf = (_: string, hex?: string) => (hex ? String.fromCharCode(Number.parseInt(hex, 16)) : '');
  return Buffer.from(text.replace(/=(?:\r?\n|([\dA-F]{2}))/gi, byteOf), 'latin1');
}

/** The parts, as far as they can be made out. Whatever a reader would trip on goes to the host's faults. */
export function readMime(bytes: Buffer, host: Host): Part[] {
  const fault = (stops: UserDataFault['stops'], problem: string, remedy: string, sure = true) =>
    host.faults.push({ stops, sure, problem, remedy });

  function partsOf(contentType: string, lines: string[], depth: number): Part[] {
    const report: typeof fault = (stops, ...rest) =>
      fault(depth === 0 ? stops : stops.filter((reader) => reader !== 'nodeadm'), ...rest);
    const [, quoted, bare] = /boundary=(?:"([^"]*)"|([^\s;]+))/i.exec(contentType) ?? [];
    if (bare && /[/=?:@,()]/.test(bare))
      report(['nodeadm'], 'the MIME boundary needs quotes', 'Put the boundary in double quotes.', false);

    let delimiter = `--${quoted ?? bare}`;
    const trimmed = lines.map((line) => line.trimEnd());
    if (!trimmed.includes(delimiter)) {
      report(
        BOTH,
        'no line is the boundary that the MIME header declares',
        'Start each part with two dashes and the boundary from the Content-Type header.',
      );
      delimiter = trimmed.find((line, i) => line.startsWith('--') && /^Content-/i.test(lines[i + 1] ?? '')) ?? '--';
    }

    const closedAt = trimmed.indexOf(`${delimiter}--`);
    const sections: string[][] = [];
    for (const [i, line] of lines.slice(0, closedAt < 0 ? undefined : closedAt).entries()) {
      if (trimmed[i] === delimiter) sections.push([]);
      else sections.at(-1)?.push(line);
    }
    if (closedAt < 0) {
      // Go takes a last boundary that opens nothing for the end.
      const endsOnBoundary = sections.at(-1)?.join('').trim() === '';
      if (endsOnBoundary) sections.pop();
      report(
        ['nodeadm'],
        'the MIME document has no closing boundary',
        'End it with a line of two dashes, the boundary and two more dashes.',
        !endsOnBoundary,
      );
    }

    return sections.flatMap((section, i) => {
      const { headers, separated, body } = splitHeaders(section);
      if (!separated && body.length > 0)
        report(
          ['nodeadm'],
          `MIME part ${i + 1} has no empty line between its headers and its body`,
          `Add an empty line after the headers of part ${i + 1}.`,
        );
      const type = headers.get('content-type') ?? 'text/plain';
      if (/^multipart\//i.test(type) && depth < MAX_DEPTH) return partsOf(type, body, depth + 1);
      return {
        type: (type.split(';')[0] ?? '').trim().toLowerCase(),
        body: decoded(body, headers.get('content-transfer-encoding')),
        nested: depth > 0,
      };
    });
  }

  // Latin-1 keeps every byte of a part that is raw gzip.
  const raw = bytes.toString('latin1');
  const text = raw.replace(/^\xEF\xBB\xBF/, '');
  if (text !== raw) fault(BOTH, 'it starts with a byte-order mark', 'Save it as UTF-8 without one.', false);
  const lead = text.slice(0, text.length - text.trimStart().length);
  if (lead)
    fault(
      BOTH,
      'white space comes before the MIME headers',
      'Put MIME-Version at the very start, and remove any indentation that a heredoc added.',
    );
  const indent = lead.slice(lead.lastIndexOf('\n') + 1);
  const lines = text
    .trimStart()
    .replace(/^From .*\r?\n/, '')
    .split('\n')
    .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));

  const { headers, separated, body } = splitHeaders(lines);
  if (!headers.has('mime-version'))
    fault(['cloud-init'], 'the MIME-Version header is missing', 'Make "MIME-Version: 1.0" the first line.');
  const declared = headers.get('content-type');
  if (!declared)
    fault(BOTH, 'the MIME headers end before Content-Type', 'Put Content-Type on the line after MIME-Version.');
  else if (!separated)
    fault(['nodeadm'], 'no empty line follows the MIME headers', 'Add one before the first boundary.');
  return partsOf(declared ?? body.find((line) => /multipart\//i.test(line)) ?? '', body, 0);
}
