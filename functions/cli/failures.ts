import type { Command } from 'commander';
import { RefusedRequestError } from '../../shared/api/failures.js';
import { networkFailure } from '../../shared/aws/network-failure.js';
import { API_CALL } from '../../shared/model/api-transport.js';
import { CallError, InputError } from '../../shared/model/errors.js';
import { printable } from '../../shared/text/printable.js';

/** The API's fields whose options have other names. `--region` is where Rollcall is deployed. */
const OPTION_NAMES: Record<string, string> = { region: 'clusterRegion', durationMinutes: 'for', expiresAt: 'by' };

/** The API names its fields, and the user typed options. */
const withOptionNames = (detail: string, command?: Command): string =>
  detail.replace(/(?<=^|; )(?:matchers\.)?(\w+)(?=: )/g, (whole, field: string) => {
    const name = Object.hasOwn(OPTION_NAMES, field) ? OPTION_NAMES[field] : field;
    return command?.options.find((option) => option.attributeName() === name)?.long ?? whole;
  });

function describeCall(error: CallError): string {
  const { call, kind, message } = error;
  if (call === API_CALL) return message;
  if (kind === 'no-credentials') return `No usable AWS credentials: sign in, or choose a --profile. (${message})`;
  if (kind === 'unauthorized') return `AWS refused the credentials: they are expired or wrong. (${message})`;
  return `${call} failed: ${networkFailure('AWS', error) ?? message}`;
}

/** One line for a failure that the user can act on. Nothing for a fault in Rollcall, whose stack is wanted. */
export function describeFailure(error: unknown, command?: Command): string | undefined {
  if (error instanceof RefusedRequestError) return withOptionNames(error.message, command);
  if (error instanceof InputError) return error.message;
  return error instanceof CallError ? printable(describeCall(error)) : undefined;
}
