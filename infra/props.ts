import { Tags, Token } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import * as z from 'zod';
import { parseSettings } from '../shared/config/parse-settings.js';
import type { Settings, SettingsInput } from '../shared/config/settings.js';
import { parseWith, refusal } from '../shared/config/validate.js';

/** The settings that only the template uses, so that they may refer to other resources. */
const MAY_BE_TOKENS = ['kmsKeyArn', 'vpc', 'permissionsBoundary', 'existingTableName', 'alarmEmails', 'tags'];

const hasToken = (value: unknown): boolean =>
  Token.isUnresolved(value) || (typeof value === 'object' && value !== null && Object.values(value).some(hasToken));

const keysWithTokens = (props: object) =>
  Object.entries(props).flatMap(([key, value]) => (hasToken(value) ? [key] : []));

/** Validates props as the configuration file is validated. A token has no value yet, and is taken on trust. */
export function checkProps<Schema extends z.ZodObject>(scope: Construct, schema: Schema, props: object) {
  const trusted = keysWithTokens(props).filter((key) => key in schema.shape);
  const lenient = schema.extend(Object.fromEntries(trusted.map((key) => [key, z.unknown()])));
  return parseWith(lenient, props, () => scope.node.path) as z.output<Schema>;
}

export function checkSettings(scope: Construct, props: SettingsInput): Settings {
  const locate = () => scope.node.path;
  const tokens = keysWithTokens(props);
  const early = tokens.filter((key) => !MAY_BE_TOKENS.includes(key));
  if (early.length > 0) {
    const text = "holds a CDK token: it is written into the functions' code, so give a plain value, such as a name";
    throw refusal(
      early.map((key) => ({ path: [key], text })),
      locate,
    );
  }
  const those = (late: boolean) =>
    Object.fromEntries(Object.entries(props).filter(([key]) => tokens.includes(key) === late));
  return { ...parseSettings(those(false), locate), ...those(true) };
}

/** What the functions are given: all but what may be a token, which they never read. */
export const withoutTokens = (settings: Settings): object =>
  Object.fromEntries(Object.entries(settings).filter(([, value]) => !hasToken(value)));

export function applyTags(scope: Construct, tags: Settings['tags']): void {
  for (const [key, value] of Object.entries(tags)) Tags.of(scope).add(key, value);
}
