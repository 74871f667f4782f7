import { Lexer, LineCounter, Parser, parseAllDocuments } from 'yaml';
import { MAX_NESTING, tooDeep } from './host.js';

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const at = (value: unknown, ...path: string[]): unknown =>
  path.reduce((inner, key) => (isTable(inner) ? inner[key] : undefined), value);

export function textAt(value: unknown, ...path: string[]): string | undefined {
  const found = at(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

export function listAt(value: unknown, ...path: string[]): unknown[] {
  const found = at(value, ...path);
  return Array.isArray(found) ? found : [];
}

export function entriesAt(value: unknown, ...path: string[]): [string, unknown][] {
  const found = at(value, ...path);
  return isTable(found) ? Object.entries(found) : [];
}

function refuseDeepNesting(text: string): void {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MAX_NESTING) throw tooDeep();
  }
}

/**
 * Reads YAML or JSON as Go and Python do: version 1.1, and the last of two equal keys wins. An error is given by its
 * place and kind alone, because the parser's message quotes the source.
 */
export function readYaml(text: string): { documents: unknown[]; error?: string } {
  refuseDeepNesting(text);
  const lineCounter = new LineCounter();
  const options = { version: '1.1', uniqueKeys: false, prettyErrors: false, logLevel: 'silent', lineCounter } as const;
  const parsed = parseAllDocuments(text, options);
  const [error] = parsed.flatMap((document) => document.errors);
  if (error) {
    const kind = error.code.toLowerCase().replaceAll('_', ' ');
    return { documents: [], error: `${kind} at its line ${lineCounter.linePos(error.pos[0]).line}` };
  }
  try {
    return { documents: parsed.map((document): unknown => document.toJS()).filter((value) => value !== null) };
  } catch {
    return { documents: [], error: 'an alias that does not resolve' };
  }
}
