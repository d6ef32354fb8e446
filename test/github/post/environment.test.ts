import path from 'node:path';
import { expect, test } from '@jest/globals';
import { readRun } from '../../../src/github/post/index.js';
import { folder } from '../../support/repository.js';
import { BREAKING } from '../project.js';
import { opened } from './workflow.js';

const sha = 'a'.repeat(40);
const saved = (text: string) => ({ GITHUB_EVENT_PATH: path.join(folder({ 'event.json': text }), 'event.json') });
const EVENT = JSON.stringify({ pull_request: { number: 7, head: { sha } } }, undefined, 2);
const ENV = { GITHUB_TOKEN: 'ghs_token', GITHUB_REPOSITORY: 'acme/warehouse', ...saved(EVENT) };

test('variables and events are read as people save them', () => {
  const env = {
    ...ENV,
    GITHUB_TOKEN: 'ghs_token\r\n',
    GITHUB_API_URL: 'https://github.example.com/api/v3/',
    ...saved(`\uFEFF${EVENT.replaceAll('\n', '\r\n')}`),
  };
  expect(readRun(env)).toMatchObject({
    token: 'ghs_token',
    apiUrl: 'https://github.example.com/api/v3',
    owner: 'acme',
    repo: 'warehouse',
    number: 7,
    headSha: sha,
  });
});

test.each([
  [{ GITHUB_TOKEN: '', GITHUB_REPOSITORY: 'warehouse' }, /^GITHUB_TOKEN must hold a token.*\nGITHUB_REPOSITORY must/],
  [{ GITHUB_TOKEN: 'ghs_one\ntwo' }, /^GITHUB_TOKEN must hold the token alone, on one line\.$/],
  [{ GITHUB_API_URL: 'github.example.com' }, /^GITHUB_API_URL must be the address/],
  [{ GITHUB_EVENT_PATH: undefined }, /GITHUB_EVENT_PATH is not set.*--pr/],
  [{ GITHUB_EVENT_PATH: path.join(folder(), 'gone.json') }, /Cannot read .*gone\.json/],
  [saved('{'), /is not JSON/],
  [saved('{ "ref": "refs/heads/main" }'), /not about a pull request/],
  [saved('{ "issue": { "number": 7 } }'), /not about a pull request/],
])('a mistake is named: %#', (env, message) => {
  expect(() => readRun({ ...ENV, ...env })).toThrow(message);
});

test.each([
  [['--post'], { GITHUB_TOKEN: 'ghs_expired' }, 'does not accept GITHUB_TOKEN'],
  [['--post', '--pr', '9'], {}, '#9 (404)'],
  [['--post', '--config', '.callisto.yml'], {}, "cannot be used with option '--config"],
  [['--pr', '1'], {}, 'needs --post'],
])('impact %j ends with 2 and the cause', async (args, env, cause) => {
  const { status, stderr } = await opened(BREAKING).run.callisto(['impact', ...args], env);
  expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
});
