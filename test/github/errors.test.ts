import { expect, test } from '@jest/globals';
import { publicMessage, rateLimitWait } from '../../src/github/errors.js';

test.each([
  ["ENOSPC: open '/srv/my data/cache.sqlite'", "ENOSPC: open '<path>'"],
  ['/srv/my data/mirrors/1.git is damaged', '<path> is damaged'],
  ['at run (/opt/callisto/dist/run.js:3:9)', 'at run (<path>)'],
  ["unable to access 'https://user:pass@proxy.internal/x'", "unable to access '<address>'"],
  ['sent ghs_abc123 as Authorization: Basic eDp5', 'sent <token> as Authorization: Basic <token>'],
  ['transform/.callisto.yml:2: unknown key', 'transform/.callisto.yml:2: unknown key'],
])('%s is posted as %s', (message, posted) => {
  expect(publicMessage(new Error(message), '/srv/my data')).toBe(posted);
});

test.each([
  [403, { 'retry-after': '60' }, 60_000],
  [429, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '130' }, 30_000],
  [403, { 'x-ratelimit-remaining': '4000', 'x-ratelimit-reset': '130' }, undefined],
  [500, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '130' }, undefined],
])('a %d with %j at second 100 asks for a wait of %s', (status, headers, wait) => {
  expect(rateLimitWait(Object.assign(new Error(), { status, response: { headers } }), 100_000)).toBe(wait);
});
