import { once } from 'node:events';
import { createServer } from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { commitOn, PROJECT } from '../history/support.js';
import { callisto } from '../support/cli.js';
import { folder, repository } from '../support/repository.js';
import { settled, textOf, visit } from './browser.js';
import { localSite } from './local-site.js';

/** Markup that says where it was planted. */
const planted = (place: string) => `<img class=planted src=x onerror=alert(1)>${place}`;
const ORDERS = 'model.shop.orders';

const orders = (literal: string) => ({
  'models/orders.sql': `select id, '${literal}' as "${planted('column')}", amount as total from {{ source('raw', 'orders') }}`,
});

const PROPERTIES = JSON.stringify({
  models: [{ name: 'orders', config: { meta: { owner: planted('owner') } } }],
  exposures: [
    {
      name: 'board',
      type: 'dashboard',
      url: 'javascript:alert(1)',
      owner: { name: '[click](javascript:alert(1))' },
      depends_on: ["ref('orders')"],
    },
  ],
});

/** A nightly load of `raw.orders`, which fails on 9 March. */
const loadOn = (day: number) =>
  ['START', day === 9 ? 'FAIL' : 'COMPLETE'].map((eventType, minute) => ({
    eventType,
    eventTime: new Date(Date.UTC(2026, 2, day, 1, minute)).toISOString(),
    producer: 'https://example.com/producer',
    schemaURL: 'https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent',
    run: { runId: `00000000-0000-4000-8000-00000000000${day}` },
    job: { namespace: planted('namespace'), name: 'load' },
    inputs: [{ namespace: 'files', name: planted('dataset') }],
    outputs: [{ namespace: 'snowflake://account', name: 'analytics.raw.orders' }],
  }));

let site;
let logsMayAnswer = Promise.resolve();
const datadog = createServer(async (_, response) => {
  await logsMayAnswer;
  const attributes = { timestamp: '2026-03-09T01:00:30Z', status: 'error', message: planted('log') };
  response
    .setHeader('content-type', 'application/json')
    .end(JSON.stringify({ data: [{ id: '1', attributes }], meta: { status: 'done' } }));
});

beforeAll(async () => {
  const [project, dataDir] = [repository(), folder()];
  const settings = {
    '.callisto.yml': 'target: { database: analytics, schema: mart }\n',
    'models/properties.yml': PROPERTIES,
  };
  commitOn(project, 1, { ...PROJECT, ...settings, ...orders('plain') });
  commitOn(project, 2, orders(`${planted('sql')}\u202e`), `${planted('title')} (#7)`);
  const events = folder({ 'events.json': JSON.stringify([3, 4, 5, 6, 7, 8, 9].flatMap(loadOn)) });
  for (const args of [['index'], ['ingest', 'openlineage', path.join(events, 'events.json')]])
    expect(callisto(project, [...args, '--data-dir', dataDir])).toMatchObject({ status: 0 });
  await once(datadog.listen(0, '127.0.0.1'), 'listening');
  site = await localSite(['ui', '--project', project], dataDir, {
    CALLISTO_DATADOG_URL: `http://127.0.0.1:${datadog.address().port}`,
    CALLISTO_DATADOG_API_KEY: 'api-key',
    CALLISTO_DATADOG_APP_KEY: 'app-key',
  });
});

afterAll(async () => {
  await site?.stop();
  datadog.close().closeAllConnections();
});

const open = (page: string, query = {}) => visit(`${site.url}/r/local/${page}?${new URLSearchParams(query)}`);
const DROP = { q: 'why did orders.total drop on 9 March 2026?' };

test.each([
  ['investigate', DROP, ['log', 'dataset']],
  ['investigate', { q: 'what changed in orders?' }, ['title', 'sql']],
  ['investigate', { q: 'who reads orders?' }, []],
  ['investigate', { q: planted('question') }, ['question']],
  ['lineage', { asset: ORDERS }, ['column', 'owner', 'dataset']],
  ['lineage', { asset: ORDERS, tab: 'sql' }, ['sql']],
  ['lineage', { asset: ORDERS, tab: 'versions' }, ['sql', 'title']],
  ['lineage', { asset: 'exposure.shop.board' }, []],
  ['lineage', { asset: planted('address') }, ['address']],
  ['runtime', { asset: ORDERS }, ['owner']],
  ['pulls', {}, ['title']],
  ['pulls/7', {}, ['title', 'sql', 'column']],
  ['coverage', {}, ['owner', 'namespace', 'dataset']],
])('%s %j shows markup as text', async (name, query, places) => {
  const page = await open(name, query);
  await settled(page);
  const text = await textOf(page.locator('main'));
  for (const place of places) expect(text).toContain(planted(place));
  expect(text).not.toContain('\u202e');
  expect(await page.locator('.planted, a[href^="javascript:" i]').count()).toBe(0);
});

test('steps are shown as they happen, while the answer still waits for the logs', async () => {
  let release: () => void;
  logsMayAnswer = new Promise((resolve) => (release = resolve));
  const page = await open('investigate', DROP);
  await page.getByRole('status').getByText('Searching the logs').waitFor();
  expect(await textOf(page.getByRole('list', { name: 'Steps' }))).toMatch(/upstream of orders\.total.*logs$/);
  expect(await page.getByRole('region', { name: 'Cause', exact: true }).count()).toBe(0);
  release();
  expect(await textOf(page.getByRole('region', { name: 'Cause', exact: true }))).toMatch(/Missed load.*raw\.orders/);
});
