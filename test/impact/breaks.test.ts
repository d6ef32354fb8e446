import { describe, expect, test } from '@jest/globals';
import { impactOf, LIBRARY, named, staging, summary } from './project.js';

const DROP_FINE = staging(',\n  fine', '');
const DOUBLE_DAYS = staging('days', 'days * 2 as days');
const codesOf = (effect) => effect.faults.map(({ code }) => code);

describe('models that break', () => {
  test.each([
    ['a dropped column', DROP_FINE, {}, 'income', 'missing-column'],
    [
      'a column that becomes ambiguous',
      staging('days', 'days, 1 as branch'),
      { 'models/x.sql': "select branch from {{ ref('loans') }}, {{ ref('members') }}" },
      'x',
      'ambiguous-column',
    ],
    [
      'a union that loses its balance',
      staging('days', 'days, waived'),
      { 'models/x.sql': "select * from {{ ref('loans') }} union all select 1, 2, 3, 4" },
      'x',
      'unbalanced-union',
    ],
    ['a deleted parent', { 'models/loans.sql': null }, {}, 'late', 'missing-ref'],
    ['invalid Jinja', { 'models/late.sql': 'select {{ 1 + }}' }, {}, 'late', 'invalid-jinja'],
    ['a new model with a typo', { 'models/x.sql': "select fin from {{ ref('loans') }}" }, {}, 'x', 'missing-column'],
  ])('%s', async (_, change, extra, name, code) => {
    const impact = await impactOf(change, extra);
    expect(impact.verdict).toBe('breaking');
    expect(codesOf(named(impact.models, name))).toEqual([code]);
  });

  test('a disabled parent', async () => {
    const impact = await impactOf({ 'models/loans.sql': `{{ config(enabled=false) }}${LIBRARY['models/loans.sql']}` });
    expect(summary(impact)).toMatchObject({ late: 'fails', income: 'fails' });
    expect(named(impact.models, 'loans')).toMatchObject({ presence: 'deleted', edits: [{ summary: 'disabled' }] });
  });

  test('an enforced contract', async () => {
    const columns = ['loan_id', 'member_id', 'days', 'fine'].map((name) => `{name: ${name}, data_type: int}`);
    const contract = `models:\n  - name: loans\n    config: {contract: {enforced: true}}\n    columns: [${columns}]`;
    const impact = await impactOf(staging('days', 'days, waived'), { 'models/loans.yml': contract });
    expect(named(impact.models, 'loans').fails).toBe(true);
  });

  test('what follows a broken model is blocked, not broken', async () => {
    const { models } = await impactOf(DROP_FINE, { 'models/top.sql': "select gross from {{ ref('income') }}" });
    expect(named(models, 'top')).toMatchObject({ fails: false, unknown: true, blockedBy: ['model.library.income'] });
  });

  test('a fault already on the base is not blamed, but a second one is', async () => {
    const broken = { 'models/x.sql': "select nothing, fine from {{ ref('loans') }}" };
    expect((await impactOf({ 'models/x.sql': `\n\n${broken['models/x.sql']}` }, broken)).verdict).toBe('no-change');
    expect(named((await impactOf(DROP_FINE, broken)).models, 'x').faults.map(({ column }) => column)).toEqual(['fine']);
  });

  test('moving a fault to another place is a new break', async () => {
    const wrapped = (inner) => ({
      'models/x.sql': `with c as (select ${inner} from {{ ref('loans') }}) select * exclude lat from c`,
    });
    expect(summary(await impactOf(wrapped('days'), wrapped('days, lat')))).toEqual({ x: 'fails' });
  });

  test('mending a model that did not compile changes its rows', async () => {
    const impact = await impactOf(
      { 'models/late.sql': LIBRARY['models/late.sql'] },
      { 'models/late.sql': 'select {{ 1 + }}' },
    );
    expect(summary(impact)).toEqual({ late: 'rows' });
  });

  test('invalid YAML breaks the project, and stays a gap once it is on the base', async () => {
    const yaml = { 'models/bad.yml': 'models: [' };
    expect((await impactOf(yaml)).verdict).toBe('breaking');
    expect((await impactOf({}, yaml)).verdict).toBe('unknown');
  });
});

describe('what cannot be analysed', () => {
  const reader = { 'models/after.sql': "select a from {{ ref('dark') }}" };
  const UNPARSED = "select * from {{ ref('late') }} |> where (a)";
  const NEEDS_DATA =
    "select 1 as a {% if execute %}{% for row in run_query('select 1') if row[0] == 1 %}, 2 as b{% endfor %}{% endif %} from {{ ref('late') }}";
  const PYTHON = "def model(dbt, session):\n    return dbt.ref('late').limit(2)";

  describe.each([
    ['SQL that does not parse', 'models/dark.sql', UNPARSED, UNPARSED.replace('(a)', '(b)')],
    ['a template that needs data', 'models/dark.sql', NEEDS_DATA, NEEDS_DATA.replace('2 as b', '3 as b')],
    ['a Python model', 'models/dark.py', PYTHON, PYTHON.replace('2', '3')],
  ])('%s', (_, file, text, edited) => {
    const extra = { ...reader, [file]: text };

    test('is unknown when edited, and so is all after it', async () => {
      const impact = await impactOf({ [file]: edited }, extra);
      expect([impact.verdict, summary(impact)]).toEqual(['unknown', { dark: 'unknown', after: 'unknown' }]);
      expect(named(impact.models, 'after').behind).toEqual(['model.library.dark']);
    });

    test('is unknown when a change reaches it', async () => {
      expect(named((await impactOf(DOUBLE_DAYS, extra)).models, 'dark').unknown).toBe(true);
    });

    test('is left out when none does', async () => {
      expect(Object.keys(summary(await impactOf(staging('fine', '-fine as fine'), extra)))).toEqual([
        'stg_loans',
        'loans',
        'income',
      ]);
    });
  });

  test('a model that stops being readable makes no claim about its readers', async () => {
    const impact = await impactOf({
      'models/loans.sql': "select * from {{ ref('stg_loans') }} |> where (a)",
    });
    expect(summary(impact)).toEqual({ loans: 'unknown', income: 'unknown', late: 'unknown' });
  });
});

describe('consumers', () => {
  const exposure = (more = '') => ({
    'models/exposures.yml': `exposures:\n  - name: board\n    type: dashboard\n    owner: {name: finance}\n    depends_on: ["ref('loans')"]\n${more}`,
  });
  const reading = (column) => exposure(`    meta: {callisto: {columns: {loans: [${column}]}}}`);
  const withoutIncome = { 'models/income.sql': null };

  test.each([
    ['may lose a column that it does not list', exposure(), 'changes-data', 'may-break'],
    ['breaks on a column that it lists', reading('fine'), 'breaking', 'breaks'],
    ['is not reached through other columns', reading('days'), 'changes-data', undefined],
  ])('an exposure %s', async (_, extra, verdict, effect) => {
    const impact = await impactOf(DROP_FINE, { ...extra, ...withoutIncome });
    expect([impact.verdict, named(impact.consumers, 'board')?.effect]).toEqual([verdict, effect]);
  });

  test('a new relation name breaks outside readers only', async () => {
    const aliased = { 'models/loans.sql': `{{ config(alias='lent') }}${LIBRARY['models/loans.sql']}` };
    const impact = await impactOf(aliased, exposure());
    expect(impact.models.map(({ name, movedFrom }) => [name, movedFrom])).toEqual([['loans', 'db.main.loans']]);
    expect(codesOf(named(impact.consumers, 'board'))).toEqual(['relation-moved']);
    expect((await impactOf(aliased)).verdict).toBe('changes-data');
  });

  test('a test on a removed column breaks, unless it goes too', async () => {
    const tested = {
      ...withoutIncome,
      'models/loans.yml': 'models:\n  - name: loans\n    columns:\n      - name: fine\n        tests: [not_null]',
    };
    expect((await impactOf(DROP_FINE, tested)).consumers).toMatchObject([{ kind: 'test', effect: 'breaks' }]);
    expect((await impactOf({ ...DROP_FINE, 'models/loans.yml': null }, tested)).verdict).toBe('changes-data');
  });

  test('a metric on a removed column breaks', async () => {
    const metrics = `semantic_models:
  - name: lending
    model: ref('loans')
    measures: [{name: fines, agg: sum, expr: fine * 2}]
metrics:
  - {name: total_fines, type: simple, type_params: {measure: fines}}`;
    const { consumers } = await impactOf(DROP_FINE, { ...withoutIncome, 'models/metrics.yml': metrics });
    expect(named(consumers, 'total_fines').effect).toBe('breaks');
  });
});

test('a schema that is only named in SQL is unmapped, for a change that reaches its reader', async () => {
  const x = (value) => ({ 'models/x.sql': `select ${value} as a from erp.legacy.accounts` });
  expect((await impactOf(x(2), x(1))).namespaces).toEqual([
    { name: 'db.main', mapped: true },
    { name: 'erp.legacy', mapped: false },
  ]);
  expect((await impactOf(DROP_FINE, x(1))).namespaces).toEqual([{ name: 'db.main', mapped: true }]);
});

test('the stand-in for a missing model is no namespace', async () => {
  const { verdict, namespaces } = await impactOf({ 'models/x.sql': "select 1 as a from {{ ref('gone') }}" });
  expect([verdict, namespaces]).toEqual(['breaking', [{ name: 'db.main', mapped: true }]]);
});
