import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ownPath } from '../../src/web/access/github.js';
import { readWebConfig } from '../../src/web/index.js';

const ORIGIN = 'https://callisto.example.com';
const TOKEN = 'a1'.repeat(16);

test('variables are read as people paste them', () => {
  const env = {
    CALLISTO_PUBLIC_URL: ' HTTPS://Callisto.example.com:443/ ',
    CALLISTO_WEB_TOKEN: `${TOKEN}\r\n`,
    GITHUB_CLIENT_ID: 'id\n',
    GITHUB_CLIENT_SECRET: ' secret',
  };
  expect(readWebConfig(env)).toEqual({
    publicUrl: ORIGIN,
    token: TOKEN,
    client: { id: 'id', secret: 'secret', callbackUrl: `${ORIGIN}/auth/github/callback` },
  });
  expect(readWebConfig({ CALLISTO_WEB_TOKEN: ' ', CALLISTO_PUBLIC_URL: '', GITHUB_CLIENT_ID: '' })).toEqual({});
});

test.each([
  [{ CALLISTO_PUBLIC_URL: 'callisto.example.com' }, /^CALLISTO_PUBLIC_URL must be the https address/],
  [{ CALLISTO_PUBLIC_URL: 'http://callisto.example.com' }, /^CALLISTO_PUBLIC_URL must be the https address/],
  [{ CALLISTO_PUBLIC_URL: `${ORIGIN}/callisto` }, /cannot be served under a path/],
  [{ CALLISTO_PUBLIC_URL: 'https://a)b.example.com' }, /must be a host alone/],
  [{ CALLISTO_WEB_TOKEN: 'password' }, /^CALLISTO_WEB_TOKEN must be at least 32/],
  [{ CALLISTO_WEB_TOKEN: TOKEN, CALLISTO_INGEST_TOKEN: TOKEN }, /must differ from CALLISTO_INGEST_TOKEN/],
  [{ GITHUB_CLIENT_ID: 'id' }, /^GITHUB_CLIENT_SECRET must be set/],
  [{ GITHUB_CLIENT_SECRET: 'secret' }, /^CALLISTO_PUBLIC_URL must be set.*\nGITHUB_CLIENT_ID must be set/],
])('%j is refused with its fix', (env, message) => {
  expect(() => readWebConfig(env)).toThrow(message);
});

describe('returnTo', () => {
  test('keeps a page with its query', () => {
    expect(ownPath('/r/7/lineage?asset=a.b&column=c#top', ORIGIN)).toBe('/r/7/lineage?asset=a.b&column=c#top');
  });

  test.each([
    undefined,
    'https://other.example.com/',
    '//other.example.com',
    '/\\other.example.com',
    '/\t/other.example.com',
    '/.//other.example.com',
    'javascript:alert(1)',
    '/auth/github',
    '/r/../api/v1/session',
    `/${'a'.repeat(3000)}`,
  ])('leads to the first page instead of case %#', (wanted) => {
    expect(ownPath(wanted, ORIGIN)).toBe('/');
  });

  test('never leaves the site', () => {
    const unit = fc.constantFrom('/', '\\', '.', '..', '\t', '\n', '@', ':', '%2f', '?', '#', 'example.org');
    const stays = (wanted: string) => new URL(ownPath(`/${wanted}`, ORIGIN), ORIGIN).origin === ORIGIN;
    fc.assert(fc.property(fc.string({ unit }), stays), { seed: 7, numRuns: 2000 });
  });
});
