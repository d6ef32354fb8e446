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
    [
      'a model that another target enables',
      { 'models/x.sql': LOANS, 'models/z.sql': `{{ config(enabled=${ELSEWHERE}) }}select @` },
    ],
    [
      'a naming macro',
      { ...x(''), ...macro('generate_schema_name(custom, node)', `{{ 's@' if ${ELSEWHERE} else 'main' }}`) },
    ],
  ])('and in %s, once for the project', async (_, files) => {
    const { verdict, models, problems } = await edited(files);
    expect([verdict, models, problems.map(({ code }) => code)]).toEqual(['unknown', [], ['branch-not-taken']]);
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
    ['for another warehouse', x(when("target.type == 'bigquery'")), undefined],
    ['under a var that the project sets', x(when("var('late_days') > 99")), undefined],
    ['in dead code beside a branch', x(when(ELSEWHERE, 'limit 9') + when('false')), undefined],
    ['to a Jinja comment above a branch', x(`{# @ #}${when(ELSEWHERE, 'limit 9')}`), undefined],
    ['to a model that is simply off', { ...x(''), 'models/z.sql': '{{ config(enabled=false) }}select @' }, undefined],
  ])('%s', async (_, files, effect) => {
    const impact = await edited(files);
    expect([summary(impact).x, impact.problems]).toEqual([effect, []]);
  });

  test('new layout inside a branch', async () => {
    expect((await edited(x(when(ELSEWHERE, '@limit@1@')), ' ', '\\n  ')).verdict).toBe('no-change');
  });

  test('a new model with a branch is additive, as is switching one on', async () => {
    expect((await impactOf(x(when(ELSEWHERE, 'limit 1')))).verdict).toBe('additive');
    expect((await impactOf(x(''), x('', `{{ config(enabled=${ELSEWHERE}) }}`))).verdict).toBe('additive');
  });
});
