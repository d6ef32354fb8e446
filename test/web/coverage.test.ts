import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { datasetOf } from '../../src/runtime/index.js';
import { Feeds, openStore, recordObservations } from '../../src/store/index.js';
import { ADDITIVE, PROJECT } from '../github/project.js';
import { ClosedSite } from '../support/closed-site.js';
import type { HostedRepository } from '../support/github/repository.js';
import { Visitor } from '../support/visitor.js';

const [NOW, DAY] = [Date.now(), 86_400_000];
const FILES = {
  ...PROJECT,
  CODEOWNERS: 'models/revenue.sql @acme/finance\nmodels/legacy.sql @acme/finance\n',
  'models/schema.yml': 'models: [{ name: orders, config: { meta: { owner: platform } } }]',
  'models/legacy.sql': 'select id from erp.old.invoices',
  'models/scores.py': 'def model(dbt, session):\n    return dbt.ref("orders")\n',
};
let site: ClosedSite;
let coverage;

const read = async ({ id }: HostedRepository) =>
  (await new Visitor(site.url, { authorization: `Bearer ${site.token}` }).get(`/api/v1/repositories/${id}/coverage`))
    .json;

beforeAll(async () => {
  site = await ClosedSite.start();
  const repository = await site.addRepository(FILES, ADDITIVE);
  const store = await openStore(site.server.dataDir);
  const feeds = new Feeds(store);
  await feeds.succeeded('snowflake/query-history', NOW, NOW);
  await feeds.succeeded('snowflake/tables', NOW - DAY, NOW - DAY);
  await feeds.failed('snowflake/tables', 'The role lacks a grant.');
  await feeds.succeeded('openlineage', NOW - 3 * DAY, NOW);
  await feeds.succeeded('airflow/tasks', NOW, NOW);
  const dataset = datasetOf('s3://exports', 'orders.avro');
  await recordObservations(store, {
    sightings: [{ dataset, origin: 'openlineage', at: NOW, owners: ['platform'], columns: [{ name: 'id' }] }],
  });
  await store.destroy();
  coverage = await read(repository);
});

afterAll(() => site?.stop());

test('unmapped namespaces come first, with what is referred to in them', () => {
  expect(coverage.namespaces).toEqual([
    { name: 'erp.old', mapped: false, assets: 1, datasets: 0, examples: ['erp.old.invoices'] },
    { name: 'analytics.dbt', mapped: true, assets: 4, datasets: 0, examples: [] },
    { name: 'analytics.raw', mapped: true, assets: 1, datasets: 0, examples: [] },
    { name: 's3://exports', mapped: true, assets: 0, datasets: 1, examples: [], lastSeen: NOW },
  ]);
});

test('a connector is as well as its worst feed, and as old as its oldest', () => {
  expect(coverage.connectors.map(({ name, state, dataUpTo }) => [name, state, dataUpTo])).toEqual([
    ['Snowflake', 'failing', NOW - DAY],
    ['Airflow', 'healthy', NOW],
    ['OpenLineage', 'stale', NOW - 3 * DAY],
    ['dbt artifacts', 'not-connected', undefined],
  ]);
  expect(coverage.connectors[0].feeds[1].problem).toBe('The role lacks a grant.');
});

test('a model that could not be analysed is listed with the reason', () => {
  expect(coverage.models).toEqual({ total: 4, complete: 3, partial: 0, failed: 1 });
  expect(coverage.unanalysed).toMatchObject([
    {
      name: 'scores',
      status: 'failed',
      problems: [{ file: 'models/scores.py', message: expect.stringContaining('Python') }],
    },
  ]);
});

test("owners come from dbt, CODEOWNERS and the connectors, and a table is not its reader's", () => {
  expect(coverage.owners.map(({ name, sources, owns }) => [name, sources, owns.map(({ name }) => name)])).toEqual([
    ['@acme/finance', ['CODEOWNERS'], ['legacy', 'revenue']],
    ['platform', ['dbt', 'connectors'], ['orders', 'orders.avro']],
  ]);
  expect(coverage.unowned.map(({ name }) => name)).toEqual(['raw.orders', 'scores']);
});

test('a repository that is not indexed says so', async () => {
  const repository = site.github.createRepository(PROJECT);
  await site.server.notify(repository, repository.openPull(ADDITIVE));
  await site.server.idle();
  expect(await read(repository)).toMatchObject({
    models: { total: 0 },
    notes: [expect.stringContaining('not indexed yet')],
  });
});
