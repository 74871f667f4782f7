import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { scratchFolder } from './scratch.js';

/** Gives the real SDK an empty home for this test, and no keys. Returns what writes a file in its `.aws`. */
export function useAwsFiles(): (name: string, text: string) => string {
  const home = scratchFolder();
  vi.stubEnv('HOME', home)
    .stubEnv('AWS_CONFIG_FILE', join(home, '.aws/config'))
    .stubEnv('AWS_SHARED_CREDENTIALS_FILE', join(home, '.aws/credentials'))
    .stubEnv('AWS_ACCESS_KEY_ID', undefined)
    .stubEnv('AWS_SECRET_ACCESS_KEY', undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  return (name, text) => {
    const path = join(home, '.aws', name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  };
}

/** A profile's section, with keys that are named after their secret. */
export const keysOf = (section, secret) =>
  `[${section}]\naws_access_key_id = ${secret}\naws_secret_access_key = ${secret}\n`;
