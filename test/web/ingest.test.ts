import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { afterEach, expect, jest, test } from '@jest/globals';
import { MAX_EVENT_BYTES, storedArtifacts } from '../../src/ingest/index.js';
import { ingestRoutes, listenerOf } from '../../src/web/index.js';
import { event, jobRuns, newStore, runsOf } from '../ingest/support.js';

let server;
afterEach(() => server.close().closeAllConnections());

async function serve(token = 'sesame') {
  const store = await newStore();
  const routes = ingestRoutes(store, token, console).notFound(({ json }) => json({}, 404));
  server = createServer(listenerOf(routes));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const post = async (path, body, headers = {}) => {
    const response = await fetch(`http://127.0.0.1:${server.address().port}/api/v1/${path}`, {
      method: 'POST',
      headers: { authorization: 'Bearer sesame', ...headers },
      body: Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    return { status: response.status, ...(await response.json().then((json) => ({ json }))) };
  };
  return { store, post };
}
const GZIP = { 'content-encoding': 'gzip' };

test('an event is stored before the answer, plain or compressed', async () => {
  const { store, post } = await serve();
  expect((await post('lineage', event('START', 0))).status).toBe(200);
  expect((await post('lineage', gzipSync(JSON.stringify(event('COMPLETE', 4))), GZIP)).status).toBe(200);
  expect(await jobRuns(store)).toMatchObject([{ duration: 4000 }]);
  expect((await post('other', {})).status).toBe(404);
});

test.each([
  ['sesame', ''],
  ['sesame', 'Bearer wrong'],
  ['sesame', 'Basic sesame'],
  ['', 'Bearer '],
  [' ', 'Bearer sesame'],
])('with the token "%s", "%s" gets 401', async (token, authorization) => {
  const { store, post } = await serve(token);
  for (const path of ['lineage', 'lineage/batch', 'dbt'])
    expect((await post(path, event('START', 0), { authorization })).status).toBe(401);
  expect(await jobRuns(store)).toEqual([]);
});

test('a bad event gets 400 with its field, and an oversized one 413', async () => {
  const { post } = await serve();
  expect(await post('lineage', { ...event('START', 0), run: {} })).toEqual({
    status: 400,
    json: { error: 'run.runId is missing.', field: 'run.runId' },
  });
  const large = Buffer.alloc(MAX_EVENT_BYTES + 1, ' ');
  const cases = [
    [400, Buffer.from('{')],
    [400, null],
    [400, []],
    [400, Buffer.from('{}'), GZIP],
    [415, Buffer.from('{}'), { 'content-encoding': 'br' }],
    [413, large],
    [413, gzipSync(large), GZIP],
  ];
  for (const [status, ...request] of cases) expect((await post('lineage', ...request)).status).toBe(status);
});

test('a batch keeps its good events', async () => {
  const { store, post } = await serve();
  expect((await post('lineage/batch', [event('START', 0), {}, event('FAIL', 2)])).json).toEqual({
    status: 'partial_success',
    summary: { received: 3, successful: 2, failed: 1 },
    failed_events: [{ index: 1, reason: 'eventTime is missing.', retriable: false }],
  });
  expect(await jobRuns(store)).toMatchObject([{ state: 'failed' }]);
});

test("dbt's artifacts can be uploaded with their commit", async () => {
  const { store, post } = await serve();
  const results = {
    metadata: {
      dbt_schema_version: 'https://schemas.getdbt.com/dbt/run-results/v6.json',
      generated_at: '2026-03-09T01:00:00Z',
    },
    results: [{ unique_id: 'model.shop.sales', status: 'success', execution_time: 2 }],
  };
  expect((await post('dbt?commit=main', results)).status).toBe(400);
  expect((await post('dbt?commit=abcdef1', results)).json).toMatchObject({ kind: 'run-results', nodes: 1 });
  expect(await runsOf(store, { commit: 'abcdef1' })).toMatchObject([{ duration: 2000 }]);
});

test('a large manifest is never parsed in one piece on the thread that answers requests', async () => {
  const { store, post } = await serve();
  const node = (id) => [
    `model.shop.m${id}`,
    { raw_code: `select '🕷', ${id}\n`.padEnd(300), relation_name: `a.b.m${id}` },
  ];
  const manifest = {
    metadata: { dbt_schema_version: 'https://schemas.getdbt.com/dbt/manifest/v12.json', generated_at: new Date() },
    nodes: Object.fromEntries(Array.from({ length: 5000 }, (_, id) => node(id))),
    macros: { 'macro.shop.cents': { macro_sql: '100' } },
  };
  const body = Buffer.from(JSON.stringify(manifest));
  const parse = jest.spyOn(JSON, 'parse');
  let [turns, timer] = [0, undefined];
  try {
    expect((await post('dbt', body)).json).toEqual({ kind: 'manifest', nodes: 5000, waiting: 0 });
    const count = () => (turns++, (timer = setImmediate(count)));
    count();
    const stored = (await storedArtifacts(store, Date.now(), ['shop'])).manifest;
    expect([Object.keys(stored.nodes).length, Object.keys(stored.macros)]).toEqual([5000, ['macro.shop.cents']]);
    expect(stored.nodes['model.shop.m4999'].rawCode).toBe(manifest.nodes['model.shop.m4999'].raw_code);
    expect(Math.max(...parse.mock.calls.map(([text]) => text.length))).toBeLessThan(body.length / 5);
    expect(turns).toBeGreaterThan(5);
  } finally {
    clearImmediate(timer);
    parse.mockRestore();
  }
  expect(await post('dbt', body.subarray(1))).toEqual({
    status: 400,
    json: { error: 'The body is not one JSON value in UTF-8.' },
  });
});
