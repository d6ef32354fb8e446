import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readDatadogConfig } from '../../src/connectors/datadog/config.js';
import { datadogLogs } from '../../src/connectors/datadog/index.js';
import { queryFor } from '../../src/connectors/datadog/query.js';
import { jsonDouble } from '../support/json-double.js';

const KEYS = { CALLISTO_DATADOG_API_KEY: 'api-sesame', CALLISTO_DATADOG_APP_KEY: 'app-sesame' };
const START = Date.parse('2026-03-08T23:00Z');
const RUN = {
  origin: 'openlineage',
  externalId: 'r1',
  job: { namespace: 'airflow', name: 'nightly.load' },
  startedAt: START,
  endedAt: START + 240_000,
  state: 'success',
  inputs: [],
};
const named = (name) => ({ ...RUN, job: { namespace: 'airflow', name } });

const log = (message, status = 'info') => ({
  id: 'AQ+1',
  attributes: { timestamp: '2026-03-08T23:01:00Z', status, message },
});
const page = (data, meta = {}) => ({ data, meta: { status: 'done', ...meta } });
const NEXT = { page: { after: 'cursor' } };
const FINE = page([log('loaded')]);
const status =
  (code, headers = {}) =>
  (response) =>
    void response.writeHead(code, headers).end('api-sesame');

/** The last of `answers` repeats. */
async function search(answers, { env = {}, run = RUN, budget = 20_000 } = {}) {
  const { url, requests } = await jsonDouble((_, response, index) => {
    const answer = answers[index] ?? answers.at(-1);
    return typeof answer === 'function' ? answer(response) : answer;
  });
  const logs = datadogLogs({ ...KEYS, CALLISTO_DATADOG_URL: `${url}/`, ...env }, budget);
  return { result: await logs(run), requests, logs };
}

test("searches the run's window, a minute wider, and is clean after the last page", async () => {
  const last = page([log('Done. PASS=3 WARN=0 ERROR=0'), log('slow', 'warn')]);
  const { result, requests } = await search([page([log('a')], NEXT), last], {
    env: { CALLISTO_DATADOG_SITE: 'datadoghq.eu' },
  });
  const query =
    'service:nightly.load OR @job:nightly.load OR (dag_id:nightly task_id:load) OR (@dag_id:nightly @task_id:load)';
  const [from, to] = [String(START - 60_000), String(START + 300_000)];
  expect(requests[0]).toMatchObject({
    path: '/api/v2/logs/events/search',
    headers: { 'dd-api-key': 'api-sesame', 'dd-application-key': 'app-sesame' },
    body: { filter: { query, from, to } },
  });
  expect(requests.map(({ body }) => body.page.cursor)).toEqual([undefined, 'cursor']);
  expect(result.state).toBe('clean');
  const link = new URL(result.url);
  expect(link.origin).toBe('https://app.datadoghq.eu');
  expect(Object.fromEntries(link.searchParams)).toEqual({ query, from_ts: from, to_ts: to, live: 'false' });
});

describe('errors', () => {
  test('are quoted oldest first, five at most, with links', async () => {
    const errors = [7, 6, 5, 4, 3, 2, 1].map((n) => log(`failure ${n}`, 'error'));
    const { result, requests } = await search([page(errors, NEXT)]);
    expect(result).toMatchObject({ state: 'errors', more: true });
    expect(result.lines.map(({ message }) => message)).toEqual([1, 2, 3, 4, 5].map((n) => `failure ${n}`));
    expect(result.lines[0]).toMatchObject({ time: '2026-03-08T23:01:00.000Z', url: `${result.url}&event=AQ%2B1` });
    expect(requests).toHaveLength(1);
  });

  test('are found in unparsed output, clipped, and cleared of our keys and control codes', async () => {
    const trace = `Traceback (most recent call last):\n\x1b[31mapi-sesame ${'frame\n'.repeat(200)}KeyError: app-sesame`;
    const [{ message }] = (await search([page([log(trace)])])).result.lines;
    expect(message).toHaveLength(300);
    expect(message).toMatch(/^Traceback \(most recent call last\): \[key\] frame .*….* KeyError: \[key\]$/);
  });

  test('stand even when a later page fails', async () => {
    expect((await search([page([log('disk full', 'critical')], NEXT), status(500)])).result.state).toBe('errors');
  });
});

test.each([
  ['no logs', [page([])], /No logs match/],
  ['a time-out on an earlier page', [page([log('a')], { status: 'timeout', ...NEXT }), FINE], /timed out/],
  ['warnings', [page([log('a')], { warnings: [{ code: 'unknown_index' }] })], /partial/],
  ['pages without end', [page([log('a')], NEXT)], /last 10 log lines/],
  ['a failed second page', [page([log('a')], NEXT), status(503)], /HTTP 503/],
  ['refused keys', [status(403)], /refused the keys/],
  ['a bad query', [status(400)], /CALLISTO_DATADOG_QUERY/],
  ['a redirect', [status(307, { location: '/elsewhere' }), FINE], /HTTP 307/],
  ['a reset beyond the budget', [status(429, { 'x-ratelimit-reset': '3000' }), FINE], /limiting/],
  ['a limit that never lifts', [status(429, { 'x-ratelimit-reset': '0' })], /limiting/],
  ['a body that is not JSON', [status(200)], /not JSON/],
  ['other JSON', [{ errors: ['no'] }], /not a page/],
  ['a dropped connection', [(response) => void response.destroy()], /could not be reached/],
])('%s is not checked', async (_, answers, reason) => {
  const { result } = await search(answers);
  expect(result).toMatchObject({ state: 'not-checked', reason: expect.stringMatching(reason) });
  expect(JSON.stringify(result)).not.toContain('sesame');
});

test('a run that has not ended is not clean', async () => {
  const { result } = await search([FINE], { run: { ...RUN, state: 'running', endedAt: undefined } });
  expect(result.state).toBe('not-checked');
});

test('tries again after the reset of a 429', async () => {
  const { result, requests } = await search([status(429, { 'x-ratelimit-reset': '0.02' }), FINE]);
  expect([result.state, requests.length]).toEqual(['clean', 2]);
});

test("a stall uses up the question's budget, for later runs too", async () => {
  const { result, logs } = await search([() => undefined], { budget: 50 });
  for (const one of [result, await logs(RUN)]) expect(one.reason).toMatch(/0.05 s .* ran out/);
});

describe('the query', () => {
  test("takes an Airflow run's ids, escaped for where they stand", () => {
    const externalId = JSON.stringify(['eu.nightly', 'scheduled__2026-03-08T23:00+00:00', 'load "x"', -1]);
    expect(queryFor('dag:{dag} @run:{run} "task {task}" @n:{1 TO 5}', { ...RUN, origin: 'airflow', externalId })).toBe(
      String.raw`dag:eu.nightly @run:scheduled__2026\-03\-08T23\:00\+00\:00 "task load \"x\"" @n:{1 TO 5}`,
    );
    expect(queryFor('{job} {model}', { ...named('OR'), node: 'model.shop.orders' })).toBe('"OR" orders');
  });

  test('holds any job name as one term', () => {
    const name = fc.string({ unit: fc.constantFrom(...'a "\\*():-@$&', '{job}', ' OR '), minLength: 1 });
    const holds = (value) => {
      const [, bare, quoted] = /^s:((?:\w|\\.)+) "((?:[^"\\]|\\.)+)"$/.exec(queryFor('s:{job} "{job}"', named(value)));
      expect([bare, quoted].map((term) => term.replace(/\\(.)/g, '$1'))).toEqual([value, value]);
    };
    fc.assert(fc.property(name, holds), { seed: 1 });
  });
});

describe('the variables', () => {
  test("leave it off when they are Datadog's own", () => {
    expect(datadogLogs({ DD_API_KEY: 'a', DD_APP_KEY: 'b' })).toBeUndefined();
  });

  test.each([
    ['', 'api.datadoghq.com', 'app.datadoghq.com'],
    ['US3.datadoghq.com ', 'api.us3.datadoghq.com', 'us3.datadoghq.com'],
    ['https://app.ddog-gov.com/logs', 'api.ddog-gov.com', 'app.ddog-gov.com'],
  ])('take the site %j', (site, api, app) => {
    expect(readDatadogConfig({ ...KEYS, CALLISTO_DATADOG_SITE: site })).toMatchObject({
      apiUrl: `https://${api}`,
      appUrl: `https://${app}`,
    });
  });

  test.each([
    ['CALLISTO_DATADOG_APP_KEY', ''],
    ['CALLISTO_DATADOG_SITE', 'datadog.example'],
    ['CALLISTO_DATADOG_STORAGE_TIER', 'cold'],
    ['CALLISTO_DATADOG_QUERY', 'service:{jbo}'],
    ['CALLISTO_DATADOG_QUERY', 'env:prod'],
  ])('%s=%j is named, and nothing is sent', async (name, value) => {
    const { result, requests } = await search([FINE], { env: { [name]: value } });
    expect(result).toMatchObject({ state: 'not-checked', reason: expect.stringContaining(name) });
    expect(requests).toEqual([]);
  });
});
