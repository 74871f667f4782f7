import { STATUS_CODES } from 'node:http';
import { expect, it } from 'vitest';
import { failureOf } from '../../shared/api/failures.js';
import { LIBRARY_WORDS } from '../support/library-words.js';

const said = (status, body, method = 'GET') => failureOf({ method, path: '/risks' }, { status, body }).message;
const PAGE = '<html><head><title>Blocked by\n policy</title></head><body><hr></body></html>';

it('gives every status a cause and advice, whatever the body', () => {
  const bodies = ['', PAGE, '<p>', 'null', '[]', '{"message":null}', '{"detail":{}}', '{"message":""}'];
  const messages = Object.keys(STATUS_CODES)
    .map(Number)
    .filter((status) => status >= 300)
    .flatMap((status) => bodies.map((body) => said(status, body)));
  const isPlain = (text) => /^[A-Z].+ \(HTTP \d+(: .+)?\)\. [A-Z].+\.$/.test(text) && !LIBRARY_WORDS.test(text);
  expect(messages.filter((text) => !isPlain(text))).toEqual([]);
});

it.each([
  [504, '', 'The findings API did not answer in time (HTTP 504). Try again.'],
  [403, PAGE, 'A proxy, a firewall or the gateway refused the request (HTTP 403: Blocked by policy).'],
  [403, '{"message":"Forbidden"}', 'The findings API refused your credentials (HTTP 403: Forbidden).'],
  [404, '{"message":"Not Found"}', 'The deployment has no GET /risks (HTTP 404: Not Found). Deploy this version'],
  [404, PAGE, 'Something other than the findings API refused the request'],
  [407, '', 'The proxy wants a login'],
  [500, '{"message":"Internal Server Error"}', "The findings API's function failed"],
  [502, 'no healthy upstream', 'got no answer from the findings API (HTTP 502: no healthy upstream)'],
  [503, '{"detail":"The table is throttled."}', 'The table is throttled.'],
])('explains %i %j', (status, body, words) => {
  expect(said(status, body)).toContain(words);
});

it('warns that a change whose answer was lost may have been made', () => {
  expect(said(504, '', 'POST')).toContain('may have been made');
});
