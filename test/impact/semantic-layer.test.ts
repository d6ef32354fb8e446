import { expect, test } from '@jest/globals';
import { consumerGaps, skippedModels } from '../../src/impact/consumers.js';
import { compareEstates } from '../../src/impact/index.js';
import { baseRevision } from '../../src/impact/revision.js';
import { compile, type Files } from '../dbt/project.js';

const MODEL = `
semantic_models:
  - name: visits
    model: ref('tickets')
    defaults: { agg_time_dimension: sold }
    entities: [{ name: ticket, type: primary, expr: id }]
    dimensions:
      - { name: sold, type: time, type_params: { time_granularity: day } }
      - { name: gate, type: categorical }
    measures: [{ name: paid, agg: sum, expr: price }]
metrics:
  - { name: takings, label: Takings, type: simple, type_params: { measure: paid } }`;

const INLINE = `
models:
  - name: tickets
    semantic_model: true
    agg_time_dimension: sold
    columns:
      - { name: id, entity: { type: primary, name: ticket } }
      - { name: sold, granularity: day, dimension: time }
      - { name: gate, dimension: { type: categorical } }
    metrics: [{ name: takings, type: simple, agg: sum, expr: price }]`;

const BASE = {
  'models/tickets.sql': "select 1 as id, 2 as price, 'east' as gate, current_date as sold",
  'models/metricflow_time_spine.sql': 'select current_date as date_day',
  'models/layer.yml': MODEL,
  'models/queries.yml': `
saved_queries:
  - name: by_gate
    query_params: { metrics: [takings], group_by: ["Dimension('ticket__gate')"] }
    exports: [{ name: gates, config: { export_as: table } }]`,
};

const estates = async (change: Files, extra: Files = {}) =>
  [await compile({ ...BASE, ...extra }), await compile({ ...BASE, ...extra, ...change })] as const;
const effects = async (change: Files, extra?: Files) =>
  compareEstates(...(await estates(change, extra))).consumers.map(({ name, effect }) => `${name} ${effect}`);
const layer = (from: string, to: string) => ({ 'models/layer.yml': MODEL.replace(from, to) });

test('a metric that is redefined changes, and so does what is saved of it', async () => {
  expect(await effects(layer('agg: sum', 'agg: max'))).toEqual([
    'visits changes',
    'takings changes',
    'by_gate changes',
  ]);
});

test('a new label, or a move into the model’s own entry, changes nothing', async () => {
  expect(await effects(layer('label: Takings', 'label: Income'))).toEqual([]);
  expect(await effects({ 'models/layer.yml': INLINE })).toEqual([]);
});

test.each([MODEL, INLINE])('a saved query breaks with the column that it groups by', async (text) => {
  const change = { 'models/tickets.sql': BASE['models/tickets.sql'].replace('as gate', 'as door') };
  const found = await effects(change, { 'models/layer.yml': text });
  expect(found).toContain('by_gate breaks');
  expect(found).not.toContain('takings breaks');
});

test('a saved query breaks with a dimension that is renamed', async () => {
  expect(await effects(layer('name: gate,', 'name: door, expr: gate,'))).toEqual(['by_gate breaks']);
});

test.each([
  ['type: primary', 'type: foreign', 'has dimensions but no primary entity'],
  ['agg_time_dimension: sold', 'agg_time_dimension: gate', 'gate is not a time dimension'],
  ['agg: sum', 'agg: avg', '"avg", which dbt refuses'],
  ['label: Takings, ', '', 'has no label'],
])('dbt refuses %s as %s', async (from, to, message) => {
  const [, head] = await estates(layer(from, to));
  expect(head.problems).toMatchObject([{ severity: 'fault', message: expect.stringContaining(message) }]);
});

test('a saved query that is gone, and a new test that cannot be read, are doubts', async () => {
  const change = { 'models/queries.yml': '', 'tests/t.sql': "select = = from {{ ref('tickets') }}" };
  expect(consumerGaps(...(await estates(change))).map(({ code }) => code)).toEqual([
    'unsupported-sql',
    'metric-removed',
  ]);
});

test('a unit test that cannot run makes dbt skip its model', async () => {
  const [base, head] = await estates({
    'models/u.yml': 'unit_tests: [{ name: u, model: tickets, given: [], expect: { rows: [{ seat: 1 }] } }]',
  });
  const skipped = skippedModels(baseRevision(head), compareEstates(base, head).consumers, new Map());
  expect(skipped).toMatchObject([{ name: 'tickets', unknown: true, gaps: [{ code: 'skipped' }] }]);
});
