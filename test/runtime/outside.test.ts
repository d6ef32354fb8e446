import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { withWarehouse } from '../../src/history/runs/index.js';
import { withOutside } from '../../src/history/runs/outside.js';
import { withCodeOwners } from '../../src/project/code-owners.js';
import { renderComment } from '../../src/report/index.js';
import { datasetOf } from '../../src/runtime/index.js';
import { Feeds, openStore, recordObservations } from '../../src/store/index.js';
import { impactOf, LIBRARY, named, staging, summary } from '../impact/project.js';
import { parse } from '../report/gfm.js';
import { run as runOn } from './runs.js';

const DAY = 86_400_000;
const NOW = Date.parse('2026-03-10T09:00:00Z');
const FINE_DOUBLED = staging('fine', 'fine * 2 as fine');
const DROP_FINE = { ...staging(',\n  fine', ''), 'models/income.sql': null };
const LOANS = datasetOf('snowflake://acme-main', 'DB.MAIN.LOANS');
const EXPORT = datasetOf('s3://exports', '/loans/');

let folder, store;
beforeEach(async () => {
  folder = mkdtempSync(path.join(tmpdir(), 'callisto-outside-'));
  store = await openStore(folder);
});
afterEach(async () => {
  await store.destroy();
  rmSync(folder, { recursive: true });
});

function use(name, column, { dataset = LOANS.key, evidence = 'observed', daysAgo = 1 } = {}) {
  const reader = { id: name, type: 'Tableau extract', name, owners: [], evidence };
  return { reader, dataset, column, count: 3, lastUsed: NOW - daysAgo * DAY };
}
const flow = (from, fromColumn, to, toColumn, daysAgo = 1) => ({
  from,
  fromColumn,
  to,
  toColumn,
  job: 'export',
  evidence: 'observed',
  at: NOW - daysAgo * DAY,
});
const sighting = (dataset, more) => ({ dataset, origin: 'openlineage', at: NOW - DAY, ...more });

async function review(observations, change, extra, options) {
  await recordObservations(store, observations);
  return withOutside(store, await impactOf(change, extra), { now: NOW, ...options });
}
const effects = ({ consumers }) => Object.fromEntries(consumers.map(({ name, effect }) => [name, effect]));

test('a changed value reaches the readers of that column, and of unknown columns', async () => {
  const uses = [
    use('fines', 'fine'),
    use('fines', 'fine', { daysAgo: 2 }),
    use('lengths', 'days'),
    use('dump', undefined),
  ];
  const impact = await review({ uses: [...uses, ...uses] }, FINE_DOUBLED);
  expect(effects(impact)).toEqual({ fines: 'changes', dump: 'changes' });
  expect(named(impact.consumers, 'fines')).toMatchObject({
    usage: { reads: 6, lastUsed: '2026-03-09T09:00:00.000Z' },
    reads: [{ asset: 'model.library.loans', columns: ['fine'] }],
  });
  expect(impact).not.toHaveProperty('outline');
  expect(renderComment(impact)).toContain('observed; 6 reads, last on `2026-03-09`');
});

test.each([
  ['an observed reader', use('board', 'fine'), 'breaking', 'breaks'],
  ['one matched by name', use('board', 'fine', { evidence: 'inferred' }), 'changes-data', 'may-break'],
  ['one whose columns are unknown', use('board', undefined), 'changes-data', 'may-break'],
])('a dropped column and %s', async (_, seen, verdict, effect) => {
  const impact = await review({ uses: [seen] }, DROP_FINE);
  expect([impact.verdict, effects(impact)]).toEqual([verdict, { board: effect }]);
});

test('a new relation name breaks those who read the old one', async () => {
  const aliased = { 'models/loans.sql': `{{ config(alias='lent') }}${LIBRARY['models/loans.sql']}` };
  expect(effects(await review({ uses: [use('board', 'days')] }, aliased))).toEqual({ board: 'breaks' });
});

test('a reader that stopped long before the others is dropped, but a stalled connector hides none', async () => {
  const uses = [use('old', 'fine', { daysAgo: 400 }), use('recent', 'fine', { daysAgo: 200 })];
  expect(effects(await review({ uses }, FINE_DOUBLED))).toEqual({ recent: 'changes' });
});

test('a change is followed by column through outside jobs, their aliases and their loops', async () => {
  const flows = [
    flow(LOANS.key, 'fine', EXPORT.key, 'fee'),
    flow(LOANS.key, 'days', EXPORT.key, 'age'),
    flow(EXPORT.key, 'fee', 'copy', 'fee'),
    flow('copy', 'fee', EXPORT.key, 'fee'),
  ];
  const uses = [use('fees', 'fee', { dataset: 'hive/loans' }), use('ages', 'age', { dataset: EXPORT.key })];
  const impact = await review(
    { flows, uses, sightings: [sighting(EXPORT, { aliases: ['hive/loans'] })] },
    FINE_DOUBLED,
  );
  expect(effects(impact)).toEqual({ '/loans/': 'changes', copy: 'changes', fees: 'changes' });
});

test("dbt's own builds and flows that have ended are not consumers", async () => {
  const flows = [
    flow(LOANS.key, undefined, 'snowflake:db.main.late', undefined),
    flow(LOANS.key, 'fine', EXPORT.key, 'fee', 30),
    flow(LOANS.key, 'days', EXPORT.key, 'age'),
  ];
  expect(effects(await review({ flows }, FINE_DOUBLED))).toEqual({});
});

test('a change that comes back through a source makes its models unknown', async () => {
  const extra = { 'models/scored.sql': 'select score from db.ml.scores' };
  const impact = await review(
    { flows: [flow(LOANS.key, 'fine', 'snowflake:db.ml.scores', 'score')] },
    FINE_DOUBLED,
    extra,
  );
  expect(summary(impact).scored).toBe('unknown');
});

test('an exposure that was seen reading is listed once, with its declared owner', async () => {
  const exposure = {
    'models/e.yml': `exposures: [{name: board, type: dashboard, owner: {name: finance}, depends_on: ["ref('loans')"]}]`,
  };
  const { consumers } = await review({ uses: [use('board', 'fine')] }, FINE_DOUBLED, exposure);
  expect(consumers).toMatchObject([{ evidence: 'observed', owners: ['finance'] }]);
});

test('on a public repository the verdict counts a reader that is not named', async () => {
  const impact = await review({ uses: [use('payroll', 'fine')] }, DROP_FINE, {}, { showWarehouse: false });
  expect(impact.verdict).toBe('breaking');
  expect(JSON.stringify(impact)).not.toContain('payroll');
  expect(renderComment(impact)).toContain('1 consumer outside dbt');
});

test("a reader is not given the changed model's code owners", async () => {
  const impact = await review({ uses: [use('payroll', 'fine')] }, FINE_DOUBLED);
  expect(withCodeOwners(impact, () => ['@acme/data']).consumers).toMatchObject([{ name: 'payroll', owners: [] }]);
});

test('a public repository is told that a connector is failing, and not why', async () => {
  await new Feeds(store).failed('snowflake/readers', 'Grant it to PAYROLL_ROLE.');
  const comment = renderComment(await review({}, DROP_FINE, {}, { showWarehouse: false }));
  expect(comment).toMatch(/Consumers outside dbt may be missing[^]*A connector is failing/);
  expect(comment).not.toContain('PAYROLL');
});

test('a reader that breaks is still reported when the runs cannot be read', async () => {
  await recordObservations(store, { uses: [use('payroll', 'fine')], runs: [runOn(1)] });
  await store.schema.dropTable('history_commits').execute();
  const impact = await withWarehouse(store, await impactOf(DROP_FINE), { mergeBase: 'a' });
  expect(impact).toMatchObject({ verdict: 'breaking', runHistory: { state: 'unavailable' } });
  expect(effects(impact).payroll).toBe('breaks');
});

test('a store that cannot be read shows in the headline, and its error stays off a public repository', async () => {
  await store.schema.dropTable('uses').execute();
  const impact = await withWarehouse(store, await impactOf(DROP_FINE), { mergeBase: 'a', showWarehouse: false });
  expect(renderComment(impact)).toContain('Consumers outside dbt may be missing.');
  expect(JSON.stringify(impact)).not.toContain('no such table');
});

test('coverage lists namespaces with their age, and a failing connector', async () => {
  const run = (name, namespace, daysAgo) => ({
    origin: 'airflow',
    externalId: name + daysAgo,
    job: { namespace, name },
    evidence: 'observed',
    startedAt: NOW - daysAgo * DAY,
    state: 'success',
    inputs: [],
  });
  const feeds = new Feeds(store);
  await feeds.succeeded('snowflake/access-history', NOW - 3 * DAY, NOW);
  await feeds.failed('snowflake/access-history', 'Grant GOVERNANCE_VIEWER.');
  const sightings = [
    sighting(datasetOf('oracle://erp:1521', 'sales')),
    sighting(EXPORT, { columns: [] }),
    sighting(LOANS),
  ];
  const impact = await review(
    {
      sightings,
      runs: [run('a', 'pipelines', 2), run('a', 'pipelines', 9), run('b', 'pipelines', 5), run('a', 'etl', 4)],
    },
    FINE_DOUBLED,
  );
  expect(impact.namespaces.map(({ name, mapped, lastSeen }) => `${name} ${mapped} ${lastSeen.slice(5, 10)}`)).toEqual([
    'db.main true 03-09',
    'etl true 03-06',
    'oracle://erp:1521 false 03-09',
    'pipelines true 03-08',
    's3://exports true 03-09',
  ]);
  expect(renderComment(impact)).toMatch(/A connector is failing[^]*GOVERNANCE_VIEWER[^]*`snowflake` to `2026-03-07`/);
});

test('text from events and queries stays text', async () => {
  const text = '`|\n# <img src=x> [a](http://planted.example) @finance';
  const reader = { id: 'r', type: text, name: text, owners: [text], url: 'javascript:planted', evidence: 'observed' };
  const target = datasetOf(`s3://${text}`, text);
  await new Feeds(store).failed('airflow', text);
  const observations = {
    uses: [{ ...use('r', 'fine'), reader }],
    sightings: [sighting(target, { owners: [text] }), sighting(datasetOf(text, 'unmapped'))],
    flows: [flow(LOANS.key, 'fine', target.key, text)],
  };
  const comment = renderComment(await review(observations, DROP_FINE));
  expect(comment).toContain('planted');
  const markup = parse(comment).filter(({ type }) => ['html', 'link', 'heading'].includes(type));
  expect(JSON.stringify(markup)).not.toMatch(/<img|planted/);
});
