import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { InputError } from '../../src/errors/index.js';
import { testWorkspace } from '../support/analyser.js';
import { clone, commit, git, repository } from '../support/repository.js';
import { ADD_TAX, DOUBLE_AMOUNT, DROP_AMOUNT, SHOP, under } from '../support/shop.js';
import { reviewChange } from '../support/review.js';

let workspace;
beforeAll(async () => {
  workspace = await testWorkspace();
});
afterAll(() => workspace.close());

/** Reviews, from a bare mirror, a branch that makes `change` while main goes on to `later`. */
function review(files, change, later = {}) {
  const dir = repository(files);
  git(dir, 'switch', '-qc', 'feature');
  commit(dir, change);
  git(dir, 'switch', '-q', 'main');
  commit(dir, later);
  return reviewChange(workspace, { repository: clone(dir, '--bare'), base: 'main', head: 'feature' });
}

const NESTED = under('transform', SHOP);

test('compares the head with the merge base, and not with what the base did since', async () => {
  const { impact } = await review(SHOP, ADD_TAX, DOUBLE_AMOUNT);
  expect(impact.verdict).toBe('additive');
  expect(impact.models).toMatchObject([{ id: 'model.shop.orders', added: ['tax'], values: [] }]);
});

test.each([
  ['no project on either side', { 'query.sql': 'select 1' }, { 'query.sql': 'select 2' }],
  ['a change outside the project', NESTED, { 'transformers/main.py': 'print(1)' }],
  ['a file that dbt does not read', SHOP, { 'logo.svg': '<svg/>' }],
  ['a README', SHOP, { 'README.md': '# Shop' }],
  ['no change at all', SHOP, {}],
  [
    'tool settings at the root',
    SHOP,
    { '.github/workflows/ci.yml': 'on: push', '.pre-commit-config.yaml': 'repos: []' },
  ],
  ['valid settings alone', NESTED, { '.callisto.yml': 'dialect: duckdb' }],
  [
    'a project that is not listed',
    { ...NESTED, ...under('old', SHOP), '.callisto.yml': 'projects: [transform]' },
    under('old', DROP_AMOUNT),
  ],
])('%s is no dbt change', async (_, files, change) => {
  expect(await review(files, change)).toEqual({ kind: 'no-dbt-change' });
});

test('a change to a local package outside the project is reviewed', async () => {
  const files = {
    ...under('library', SHOP),
    'app/dbt_project.yml': 'name: app',
    'app/packages.yml': 'packages:\n  - local: ../library',
    '.callisto.yml': 'projects: [app]',
  };
  expect((await review(files, under('library', DROP_AMOUNT))).impact.verdict).toBe('breaking');
});

test('a first project and a deleted one are both reviewed', async () => {
  expect((await review({ a: '' }, NESTED)).impact.verdict).toBe('additive');
  const { impact } = await review(NESTED, { transform: null });
  expect(impact.models).toContainEqual(expect.objectContaining({ id: 'model.shop.orders', presence: 'deleted' }));
});

test("settings come from the base's tip, whatever the head says", async () => {
  const schema = (name) => ({ '.callisto.yml': `target: { schema: ${name} }` });
  const { impact } = await review({ ...SHOP, ...schema('old') }, { ...ADD_TAX, ...schema('mine') }, schema('tip'));
  expect(impact.models[0].relation).toBe('analytics.tip.orders');
});

test("a mistake in the head's settings is a gap, which hides no worse verdict", async () => {
  const mistake = { '.callisto.yml': 'vars: {}\ndialekt: duckdb' };
  const problems = [{ severity: 'gap', file: '.callisto.yml', line: 2, fix: 'Did you mean "dialect"?' }];
  expect((await review(NESTED, mistake)).impact).toMatchObject({ verdict: 'unknown', problems });
  expect((await review(SHOP, { ...mistake, ...DROP_AMOUNT })).impact).toMatchObject({ verdict: 'breaking', problems });
});

test.each([
  ['dialekt: duckdb', '.callisto.yml:1: Unknown setting "dialekt"'],
  ['projects: [transfrom]', '"transfrom", which holds no dbt project'],
])('%j on the base is bad input, and never a pass', async (settings, message) => {
  const reviewing = review({ ...NESTED, '.callisto.yml': settings }, under('transform', DROP_AMOUNT));
  await expect(reviewing).rejects.toThrow(InputError);
  await expect(reviewing).rejects.toThrow(message);
});

test('reviews that overlap each get their own answer', async () => {
  const reviews = await Promise.all([DROP_AMOUNT, DOUBLE_AMOUNT, ADD_TAX].map((change) => review(SHOP, change)));
  expect(reviews.map(({ impact }) => impact.verdict)).toEqual(['breaking', 'changes-data', 'additive']);
});

test('docs blocks are read from Markdown, and deleting one that is used stops dbt', async () => {
  const block = { 'models/docs.md': '{% docs paid %}Paid orders.{% enddocs %}' };
  const use = { 'models/orders.yml': `models:\n  - name: orders\n    description: "{{ doc('paid') }}"\n` };
  expect((await review(SHOP, { ...block, ...use })).impact).toMatchObject({ verdict: 'no-change', problems: [] });
  const { impact } = await review({ ...SHOP, ...block, ...use }, { 'models/docs.md': null });
  expect(impact).toMatchObject({ verdict: 'breaking', problems: [{ code: 'missing-doc' }] });
});
