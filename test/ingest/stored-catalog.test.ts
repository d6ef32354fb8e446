import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { ingestArtifact, withStoredArtifacts } from '../../src/ingest/index.js';
import { openStore } from '../../src/store/index.js';
import { testWorkspace } from '../support/analyser.js';
import { commit, folder, git, repository } from '../support/repository.js';
import { checkoutImpact, reviewChange } from '../support/review.js';

const ORDERS = "{{ source('erp', 'orders') }}";
const LISTED = `select {{ adapter.get_columns_in_relation(source('erp', 'orders')) | map(attribute='name') | join(', ') }}`;

let workspace;
beforeAll(async () => {
  workspace = await testWorkspace();
  const columns = { ID: { name: 'ID', type: 'NUMBER', index: 1 }, NET: { name: 'NET', type: 'NUMBER', index: 2 } };
  await ingestArtifact(workspace.store, {
    metadata: {
      dbt_schema_version: 'https://schemas.getdbt.com/dbt/catalog/v1.json',
      generated_at: new Date().toISOString(),
    },
    nodes: {},
    sources: { 'source.shop.erp.orders': { metadata: { database: 'RAW', schema: 'ERP', name: 'ORDERS' }, columns } },
  });
});
afterAll(() => workspace.close());

/** The verdicts from git alone, and with the stored catalog. */
async function verdicts(before, after, others = {}) {
  const dir = repository({
    'dbt_project.yml': 'name: shop',
    'models/sources.yml': 'sources: [{ name: erp, database: raw, tables: [{ name: orders }] }]',
    'models/sales.sql': `${before} from ${ORDERS}`,
    ...others,
  });
  git(dir, 'checkout', '-q', '-b', 'feature');
  commit(dir, { 'models/sales.sql': `${after} from ${ORDERS}` });
  const { analyser, dataDir } = workspace;
  const review = (host) => reviewChange(host, { repository: dir, base: 'main', head: 'feature' });
  const aided = (await review(workspace)).impact.verdict;
  const checkout = await checkoutImpact({ analyser, dataDir }, { project: dir, base: 'main' });
  expect(checkout.verdict).toBe(aided);
  return [(await review({ analyser, dataDir: folder() })).impact.verdict, aided];
}

test('a stored catalog settles what git leaves unknown', async () => {
  expect(await verdicts(LISTED, `${LISTED}, net * 2 as gross`)).toEqual(['unknown', 'additive']);
});

test('a column that it lacks may be new, so reading one breaks nothing', async () => {
  expect(await verdicts(LISTED, `${LISTED}, added_today as tax`)).toEqual(['unknown', 'unknown']);
});

test('it vouches for nothing once a model shows it to be out of date', async () => {
  const reader = { 'models/taxes.sql': "select added_today from {{ ref('sales') }}" };
  const [fromGit, aided] = await verdicts(LISTED, 'select id, net', reader);
  expect(['additive', 'no-change']).not.toContain(aided);
  expect(aided).toBe(fromGit);
});

test('a store whose artifacts cannot be read blocks no review', async () => {
  const store = await openStore(folder());
  await store.destroy();
  const fromGit = { models: [{ id: 'sales', unknown: true }] };
  expect(await withStoredArtifacts(store, async () => fromGit)).toBe(fromGit);
});
