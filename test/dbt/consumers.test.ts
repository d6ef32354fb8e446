import { describe, expect, test } from '@jest/globals';
import { codesOf, compile, type Files } from './project.js';

const MODELS = {
  'models/orders.sql': 'select 1 as id, 2 as buyer, 3 as amount, 4 as day_, 5 as paid',
  'models/people.sql': 'select 1 as key_',
};

async function consumers(yaml: string, files: Files = {}) {
  return (await compile({ ...MODELS, 'models/p.yml': yaml, ...files })).consumers;
}

/** Each consumer's reads, as `asset:columns` or `asset:*`. */
async function reads(yaml: string, files: Files = {}) {
  return (await consumers(yaml, files)).map((consumer) =>
    consumer.reads.map(({ asset, columns }) => `${asset.split('.').at(-1)}:${columns?.toSorted() ?? '*'}`).join(' '),
  );
}

describe('generic tests', () => {
  test.each([
    ['columns: [{ name: ID, tests: [unique] }]', 'orders:id'],
    ['columns: [{ name: id, tests: [dbt_expectations.expect_column_to_exist] }]', 'orders:id'],
    [
      'columns: [{ name: id, tests: [{ dbt_expectations.expect_column_to_exist: { config: { severity: warn } } }] }]',
      'orders:',
    ],
    ['columns: [{ name: id, data_tests: [{ not_null: { config: { where: "amount > 0" } } }] }]', 'orders:amount,id'],
    [
      `columns: [{ name: buyer, tests: [{ relationships: { to: "ref('people')", field: key_ } }] }]`,
      'orders:buyer people:key_',
    ],
    [
      `columns: [{ name: buyer, tests: [{ relationships: { arguments: { to: "ref('people')", field: key_ } } }] }]`,
      'orders:buyer people:key_',
    ],
    ['columns: [{ name: id, tests: [{ dbt_utils.expression_is_true: { expression: ">= paid" } }] }]', 'orders:id,paid'],
    ['tests: [{ dbt_utils.unique_combination_of_columns: { combination_of_columns: [id, day_] } }]', 'orders:day_,id'],
    ['tests: [{ test_name: unique, column_name: "id || buyer" }]', 'orders:buyer,id'],
    ['tests: [my_own]', 'orders:*'],
  ])('%s', async (properties, expected) => {
    expect(await reads(`models: [{ name: orders, ${properties} }]`)).toEqual([expected]);
  });

  test("have dbt's ids", async () => {
    const { consumers: found } = await compile({
      'dbt_project.yml': 'name: stripe',
      'models/stg_stripe__card.sql': 'select 1 as card_id',
      'models/p.yml':
        'models:\n  - name: stg_stripe__card\n    columns:\n      - name: card_id\n        tests: [not_null]',
    });
    // As dbt wrote it in that package's published manifest.
    expect(found).toMatchObject([
      { id: 'test.stripe.not_null_stg_stripe__card_card_id.edadd3106a', type: 'not_null', location: { line: 4 } },
    ]);
  });

  test('are left out when disabled, or when their model is gone', async () => {
    const yaml = 'models: [{ name: gone, tests: [a] }, { name: orders, tests: [{ b: { enabled: false } }] }]';
    expect(await consumers(yaml)).toEqual([]);
  });
});

test('a singular test reads what its SQL names, and has its faults', async () => {
  const files = {
    'tests/a.sql': "select id from {{ ref('orders') }} where amount < 0",
    'tests/b.sql': "select gone from {{ ref('people') }}",
  };
  expect((await reads('', files))[0]).toBe('orders:amount,id');
  expect((await consumers('', files)).map(codesOf)).toEqual([[], ['fault missing-column']]);
});

test('a unit test reads the columns of its rows', async () => {
  const yaml = `
unit_tests:
  - name: t
    model: orders
    given: [{ input: "ref('people')", format: csv, rows: "key_\\n1" }]
    expect: { rows: [{ id: 1 }, { amount: 2 }] }`;
  expect(await reads(yaml)).toEqual(['orders:amount,id people:key_']);
});

describe('exposures', () => {
  const exposure = (rest: string) => `
exposures:
  - name: board
    type: dashboard
    url: https://bi.example.com/1
    owner: { name: finance }
    ${rest}`;

  test('read whole assets unless they list columns', async () => {
    const yaml = exposure(
      `depends_on: ["ref('orders')", "ref('people')"]\n    meta: { callisto: { columns: { orders: [Amount] } } }`,
    );
    expect(await reads(yaml)).toEqual(['orders:amount people:*']);
    expect(await consumers(yaml)).toMatchObject([
      {
        id: 'exposure.shop.board',
        type: 'dashboard',
        evidence: 'declared',
        owners: ['finance'],
        url: 'https://bi.example.com/1',
        location: { line: 3 },
      },
    ]);
  });

  test('have a fault for a dangling ref', async () => {
    expect((await consumers(exposure(`depends_on: ["ref('gone')"]`))).map(codesOf)).toEqual([['fault missing-ref']]);
  });
});

test('metrics read the columns behind their measures, filters and other metrics', async () => {
  const yaml = `
semantic_models:
  - name: sales
    model: ref('orders')
    defaults: { agg_time_dimension: day_ }
    entities: [{ name: order, type: primary, expr: id }]
    dimensions: [{ name: day_, type: time }, { name: is_paid, type: categorical, expr: paid = 1 }]
    measures: [{ name: total, agg: sum, expr: amount * 2 }, { name: n, agg: sum, expr: 1 }]
metrics:
  - { name: revenue, type: simple, type_params: { measure: total } }
  - { name: paid_n, type: simple, type_params: { measure: { name: n } }, filter: "{{ Dimension('order__is_paid') }}" }
  - { name: mean, type: ratio, type_params: { numerator: revenue, denominator: paid_n } }
  - { name: broken, type: simple, type_params: { measure: gone } }`;
  expect(await reads(yaml)).toEqual([
    'orders:amount,day_,id,paid',
    'orders:amount,day_',
    'orders:day_,paid',
    'orders:amount,day_,paid',
    '',
  ]);
  expect((await consumers(yaml)).flatMap(codesOf)).toEqual(['fault missing-ref']);
});
