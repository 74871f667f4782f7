import { readFileSync } from 'node:fs';
import type { Scope } from '../model/fleet.js';
import type { Settings } from './settings.js';

/** Beside each function's bundle, since a list of accounts outgrows the 4 KB of a Lambda's environment. */
export const SETTINGS_FILE = 'settings.json';

/** The variables that the stack sets on every function. */
export const ENVIRONMENT = {
  partition: 'ROLLCALL_PARTITION',
  account: 'ROLLCALL_ACCOUNT',
  region: 'ROLLCALL_REGION',
  tableName: 'ROLLCALL_TABLE_NAME',
  queueUrl: 'ROLLCALL_QUEUE_URL',
  topicArn: 'ROLLCALL_TOPIC_ARN',
} as const;

export interface Deployment {
  settings: Settings;
  /** Where Rollcall itself is deployed. */
  home: Scope;
  tableName: string;
  /** The sweep queue; for deliver, its dead-letter queue. */
  queueUrl: string;
  /** The topic for alerts. */
  topicArn: string;
}

/** What the stack gave this function. The settings were validated, and their defaults filled in, at synthesis. */
export function readDeployment(
  env: NodeJS.ProcessEnv = process.env,
  settingsFile: URL | string = new URL(SETTINGS_FILE, import.meta.url),
): Deployment {
  const read = (key: keyof typeof ENVIRONMENT): string => {
    const value = env[ENVIRONMENT[key]];
    if (!value) throw new Error(`${ENVIRONMENT[key]} is not set. The Rollcall stack sets it: deploy it again.`);
    return value;
  };
  return {
    home: { partition: read('partition'), account: read('account'), region: read('region') },
    tableName: read('tableName'),
    queueUrl: read('queueUrl'),
    topicArn: read('topicArn'),
    settings: JSON.parse(readFileSync(settingsFile, 'utf8')),
  };
}
