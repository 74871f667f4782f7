import type { ConsoleLine } from '../model/evidence/boot.js';
import { excerpt } from '../text/redact.js';

export const parseConsole = (text: string): ConsoleLine[] =>
  text
    .split('\n')
    .filter((line) => /Failed to start|Exited with error/.test(line))
    .map((line) => ({ sign: 'failed', text: excerpt(line) }));
