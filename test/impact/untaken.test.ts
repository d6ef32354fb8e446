import { describe, expect, test } from '@jest/globals';
import { ownChanges } from '../../src/impact/index.js';
import { estateOf, impactOf, LIBRARY, named, summary } from './project.js';

const LOANS = "select loan_id, fine from {{ ref('loans') }}";
const READER = { 'models/y.sql': "select fine from {{ ref('x') }}" };
const x = (tail, head = '') => ({ 'models/x.sql': `${head}${LOANS}\n${tail}` });
const macro = (signature, body) => ({ 'macros/m.sql': `{% macro ${signature} %}${body}{% endmacro %}` });
const when = (condition, body = 'limit @') => `{% if ${condition} %}${body}{% endif %}`;
const INCREMENTAL = "{{ config(materialized='incremental') }}";
const ELSEWHERE = "target.name == 'production'";

/** The files with `to` for each `@`. */
const filled = (files, to) => JSON.parse(JSON.stringify(files).replaceAll('@', to));
const edited = (files, from = '1', to = '2') => impactOf(filled(files, to), { ...READER, ...filled(files, from) });

describe('an edit that these settings do not run is unknown', () => {
  test.each([
    ['under another target', x(when(ELSEWHERE))],
    ['in an else', x("{% if target.name == 'prod' %}{% else %}limit @{% endif %}")],
    ['under an environment variable', x(when("env_var('REGION', 'us') == 'eu'"))],
    ['under --full-refresh', x(when('flags.FULL_REFRESH'))],
    ['under should_full_refresh()', x(when('should_full_refresh()'), INCREMENTAL)],
    ['under a var for the command line', x(when("var('backfill', false)"))],
    ['in a loop over such a var', x("{% for day in var('days', []) %}limit @{% endfor %}")],
    ['on another day', x(when('run_started_at.day == 15'))],
    ['on another day by the clock', x(when('modules.datetime.date.today().day == 15'))],
    ['for another warehouse', x(when("target.type == 'bigquery'"))],
    ['under a var that the project sets, and a job may', x(when("var('late_days') > 99"))],
    ['in an entry that the lookup does not pick', x("limit {{ {'prod': 5, 'ci': @}[target.name] }}")],
    ['in an entry of a variable', x("{% set caps = {'ci': @} %}limit {{ caps.get(target.name, 5) }}")],
    [
      'to the list that a variable was tested against',
      x(`{% set live = target.name in ['a@'] %}${when('live', 'limit 1')}`),
    ],
    [
      "in another engine's macro",
      {
        ...x('{{ cap() }}'),
        ...macro('cap()', "{{ adapter.dispatch('cap')() }}"),
        'macros/n.sql': '{% macro default__cap() %}{% endmacro %}{% macro trino__cap() %}limit @{% endmacro %}',
      },
    ],
    [
      'to a schema that the naming macro ignores under this target',
      { ...x('', "{{ config(schema='s@') }}"), ...macro('generate_schema_name(custom, node)', 'main') },
    ],
    ['in an inline if', x(`{{ 'limit @' if ${ELSEWHERE} }}`)],
    ['in config', x('', `{{ config(alias='x@' if ${ELSEWHERE} else 'x') }}`)],
    ['to the condition', x(when("target.name != 'ci@'", 'limit 5'))],
    ['through a variable', x(`{% set name = target.name %}${when("name == 'ci'")}`)],
    [
      'through a variable that a branch sets',
      x(when("target.name == 'prod'", '{% set all = true %}') + when('not all')),
    ],
    ['to a variable that only the branch reads', x(`{% set n = @ %}${when(ELSEWHERE, 'limit {{ n }}')}`)],
    ['through a macro that tests', { ...x(when('live()')), ...macro('live()', `{{ return(${ELSEWHERE}) }}`) }],
    ['in a macro', { ...x('{{ cap() }}'), ...macro('cap()', when(ELSEWHERE)) }],
    ['through a parameter', { ...x('{{ cap(target.name) }}'), ...macro('cap(name)', when("name == 'ci'")) }],
    ['to an argument', { ...x('{{ cap(@) }}'), ...macro('cap(n)', when(ELSEWHERE, 'limit {{ n }}')) }],
    ['to a macro that only the branch calls', { ...x(when(ELSEWHERE, '{{ cap() }}')), ...macro('cap()', 'limit @') }],
    [
      'after an early return',
      { ...x('{{ cap() }}'), ...macro('cap()', `${when("target.name == 'prod'", "{{ return('') }}")}limit @`) },
    ],
    [
      'to a var that only the branch reads',
      { ...x(when(ELSEWHERE, "limit {{ var('n') }}")), 'dbt_project.yml': `${LIBRARY['dbt_project.yml']}  n: @` },
    ],
    ['in incremental runs', x(when('is_incremental()', when(ELSEWHERE)), INCREMENTAL)],
    [
      'in YAML config',
      { ...x(''), 'models/x.yml': `models: [{ name: x, config: { alias: "{{ 'x@' if ${ELSEWHERE} else 'x' }}" } }]` },
    ],
    [
      "in a source's name",
      {
        'models/x.sql': "select fine from {{ source('raw', 't') }}",
        'models/x.yml': `sources: [{ name: raw, schema: "{{ env_var('RAW@', 'raw') }}", tables: [{ name: t }] }]`,
      },
    ],
  ])('%s', async (_, files) => {
    const impact = await edited(files);
    expect([impact.verdict, summary(impact)]).toEqual(['unknown', { x: 'unknown', y: 'unknown' }]);
    expect(named(impact.models, 'x').gaps.map(({ code }) => code)).toEqual(['branch-not-taken']);
  });

  test('as is adding or removing such a branch, at its line', async () => {
    const [plain, branched] = [x(''), x(when(ELSEWHERE, 'limit 1'))];
    expect(named((await impactOf(branched, plain)).models, 'x').gaps).toMatchObject([
      { file: 'models/x.sql', line: 2 },
    ]);
    expect((await impactOf(plain, branched)).verdict).toBe('unknown');
    expect(
      ownChanges(await estateOf({ ...LIBRARY, ...plain }), await estateOf({ ...LIBRARY, ...branched })).changes,
    ).toEqual([]);
  });

  test('for every model that calls the macro, though it runs once', async () => {
    const files = { ...x('{{ cap() }}'), 'models/z.sql': `${LOANS} {{ cap() }}`, ...macro('cap()', when(ELSEWHERE)) };
    expect(summary(await edited(files))).toEqual({ x: 'unknown', y: 'unknown', z: 'unknown' });
  });

  test.each([
    ['target', `{{ config(enabled=${ELSEWHERE}) }}`],
    ['engine', "{{ config(enabled=target.type == 'trino') }}"],
    ['var', "{{ config(enabled=var('late_days') > 99) }}"],
  ])('but a model that another %s enables is judged as if it were, and never fails', async (_, config) => {
    const z = (sql) => ({ 'models/z.sql': `${config}select ${sql} as a from {{ ref('loans') }}` });
    const base = { ...z('fine'), 'models/after_z.sql': `${config}select a from {{ ref('z') }}` };
    const impact = await impactOf(z('fine * 2'), base);
    expect([impact.verdict, summary(impact)]).toEqual(['changes-data', { z: '~a', after_z: '~a' }]);
    expect([impact.models[0].disabled, impact.deployment.commands]).toEqual([true, []]);
    expect(summary(await impactOf(z('fee'), base))).toEqual({ z: 'unknown', after_z: 'unknown' });
    expect((await impactOf(z('fine /* pence */'), base)).verdict).toBe('no-change');
  });

  test("and in one engine's model that shares its name with another's", async () => {
    const twin = {
      'models/x.sql': LOANS,
      'models/trino/x.sql': "{{ config(enabled=target.type == 'trino') }}select @",
    };
    expect((await edited(twin)).verdict).toBe('unknown');
  });

  test('and in a naming macro, once for the project', async () => {
    const naming = macro('generate_schema_name(custom, node)', `{{ 's@' if ${ELSEWHERE} else 'main' }}`);
    const { verdict, models, problems } = await edited({ ...x(''), ...naming });
    expect([verdict, models, problems.map(({ code }) => code)]).toEqual(['unknown', [], ['unanalysed-change']]);
  });

  test.each([
    [
      'an environment variable is written out',
      "{{ env_var('CAP', '5') }}",
      '5',
      'no longer depends on the environment variable `CAP`',
    ],
    ['a number becomes a var', '5', "{{ var('cap', 5) }}", 'now depends on the var `cap` (default 5)'],
    [
      'a var gets a new name',
      "{{ var('cap', 5) }}",
      "{{ var('top', 5) }}",
      'the var `top` (default 5) in place of the var `cap`',
    ],
    ["the project's var is written out", "{{ var('late_days') }}", '14', 'no longer depends on the var `late_days`'],
    [
      'a sum agrees on the default alone',
      "{{ var('cap', 2) * 2 }}",
      "{{ var('cap', 2) + 2 }}",
      'a calculation in Jinja',
    ],
    [
      'the clock is cut another way',
      '{{ run_started_at.month }}',
      '{{ run_started_at.hour - 6 }}',
      'a calculation in Jinja',
    ],
  ])('and where %s', async (_, before, after, words) => {
    const { verdict, models } = await impactOf(x(`limit ${after}`), x(`limit ${before}`));
    expect([verdict, models[0].gaps[0].message]).toEqual(['unknown', expect.stringContaining(words)]);
  });

  test("and in an installed package's macro that tests a setting, once it is upgraded", async () => {
    const kit = (limit) => ({
      'dbt_packages/kit/dbt_project.yml': 'name: kit',
      'dbt_packages/kit/macros/m.sql': `{% macro cap() %}${when(ELSEWHERE, `limit ${limit}`)}{% endmacro %}`,
    });
    expect((await impactOf(kit(2), { ...kit(1), ...x('{{ kit.cap() }}') })).verdict).toBe('unknown');
    expect((await impactOf(x('{{ kit.cap() }}'), { ...kit(1), ...x('') })).verdict).toBe('no-change');
  });
});

describe('other edits keep their verdict', () => {
  test.each([
    ['in the branch that is taken', x("{% if target.name == 'prod' %}limit @{% else %}limit 9{% endif %}"), 'rows'],
    ['beside a branch', x(`where fine > @ ${when(ELSEWHERE, 'limit 9')}`), 'rows'],
    [
      'in the incremental arm of a choice that also tests the target',
      x(`{% if is_incremental() %}limit @{% elif ${ELSEWHERE} %}limit 9{% endif %}`, INCREMENTAL),
      'rows',
    ],
    [
      'in that arm, in a macro',
      {
        ...x('{{ cap() }}', INCREMENTAL),
        ...macro('cap()', `{% if is_incremental() %}limit @{% elif ${ELSEWHERE} %}limit 9{% endif %}`),
      },
      'rows',
    ],
    ['in dead code beside a branch', x(when(ELSEWHERE, 'limit 9') + when('false')), undefined],
    ['to a Jinja comment above a branch', x(`{# @ #}${when(ELSEWHERE, 'limit 9')}`), undefined],
    ['to a model that is simply off', { ...x(''), 'models/z.sql': '{{ config(enabled=false) }}select @' }, undefined],
  ])('%s', async (_, files, effect) => {
    const impact = await edited(files);
    expect([summary(impact).x, impact.problems]).toEqual([effect, []]);
  });

  test.each([
    ['reads the environment', "'{{ env_var('REGION', 'eu') }}'"],
    ['reads the clock', "'{{ run_started_at }}'"],
    ['calls a macro with branches', '{{ cap() }}'],
  ])('a new column that %s is additive', async (_, sql) => {
    const base = { ...x(''), ...macro('cap()', `{% if ${ELSEWHERE} %}1{% else %}2{% endif %}`) };
    const impact = await impactOf({ 'models/x.sql': LOANS.replace('fine', `fine, ${sql} as extra`) }, base);
    expect([impact.verdict, summary(impact)]).toEqual(['additive', { x: '+extra' }]);
  });

  test("a var's new default changes its column alone", async () => {
    const rated = { 'models/x.sql': LOANS.replace('fine', "fine, fine * {{ var('rate', @) }} as due") };
    expect(summary(await edited(rated))).toEqual({ x: '~due' });
  });

  test("a number that becomes the project's var is no change", async () => {
    expect((await impactOf(x("limit {{ var('late_days') }}"), x('limit 14'))).verdict).toBe('no-change');
  });

  test('the start of the month is not the start of the year', async () => {
    const since = (format) => x(`where '{{ run_started_at.strftime("${format}") }}' < days`);
    expect((await impactOf(since('%Y-01-01'), since('%Y-%m-01'))).verdict).toBe('changes-data');
  });

  test('new layout inside a branch', async () => {
    expect((await edited(x(when(ELSEWHERE, "@ > 'A'")), 'where abs(fine)', 'WHERE ABS(fine)')).verdict).toBe(
      'no-change',
    );
    expect((await edited(x(when(ELSEWHERE, "where fine > '@'")), 'and', 'AND')).verdict).toBe('unknown');
    expect((await edited(x(when(ELSEWHERE, '@limit@1@')), ' ', '\\n  ')).verdict).toBe('no-change');
  });

  test('a new model with a branch is additive, as is switching one on', async () => {
    expect((await impactOf(x(when(ELSEWHERE, 'limit 1')))).verdict).toBe('additive');
    expect((await impactOf(x(''), x('', `{{ config(enabled=${ELSEWHERE}) }}`))).verdict).toBe('additive');
  });
});

describe('an edit that leaves the SQL as it was only for the default of a var', () => {
  const where = (condition) => x(`where ${condition}`);
  const PAIR = { 'models/pair.sql': "select {{ var('floor', 0) }} as floor, 0 as zero from {{ ref('loans') }}" };
  const fromPair = (column) => ({ 'models/x.sql': `select ${column} as fine from {{ ref('pair') }}` });

  test.each([
    ['scales it', where("fine > {{ var('floor', 0) }}"), where("fine > {{ var('floor', 0) * 60 }}")],
    [
      'swaps two',
      where("fine between {{ var('low', 1) }} and {{ var('high', 1) }}"),
      where("fine between {{ var('high', 1) }} and {{ var('low', 1) }}"),
    ],
    [
      'writes out one of two uses',
      where("fine > {{ var('floor', 0) }} and loan_id > {{ var('floor', 0) }}"),
      where("fine > {{ var('floor', 0) }} and loan_id > 0"),
    ],
    ['reads a column without it', { ...PAIR, ...fromPair('floor') }, fromPair('zero')],
  ])('is unknown if it %s', async (_, base, head) => {
    const impact = await impactOf(head, base);
    expect(impact.verdict).toBe('unknown');
    expect(named(impact.models, 'x').gaps[0].code).toBe('branch-not-taken');
  });

  test('is no change if it reorders filters on vars that differ', async () => {
    const [low, high] = ["fine > {{ var('low', 1) }}", "fine < {{ var('high', 9) }}"];
    expect((await impactOf(where(`${high} and ${low}`), where(`${low} and ${high}`))).verdict).toBe('no-change');
  });
});

test('a column that only a skipped arm reads reaches that reader when it goes', async () => {
  const reader = { 'models/y.sql': `select loan_id from {{ ref('x') }} ${when(ELSEWHERE, 'where fine > 0')}` };
  const impact = await impactOf({ 'models/x.sql': LOANS.replace(', fine', '') }, { ...x(''), ...reader });
  expect(named(impact.models, 'y').gaps[0].message).toContain('names `fine`');
});

test('a template that asks the warehouse may be laid out anew, but not edited', async () => {
  const asking = (call) => ({ 'models/x.sql': `{% set found = ${call} %}${LOANS} where fine > {{ found[0][0] }}` });
  const verdict = async (call) => (await impactOf(asking(call), asking("run_query('select 1')"))).verdict;
  expect(await verdict('run_query(\n  "select 1",\n)')).toBe('no-change');
  expect(await verdict("run_query('select 2')")).toBe('unknown');
});
