import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from '@jest/globals';
import { builtinMacros } from '../../src/dbt/builtins/index.js';
import {
  compileTemplate,
  defineMacro,
  fromJson,
  hostFunction,
  hostRecord,
  pythonModules,
  scanBlocks,
} from '../../src/jinja/index.js';
import { DIALECT, DIALECTS, type DialectName } from '../../src/sql/index.js';
import { NOW, render } from '../jinja/render.js';

function sql(dialect: DialectName, call: string, overrides = '') {
  const blocks = scanBlocks(builtinMacros(dialect) + overrides, 'builtins', ['macro']);
  const macros = Object.fromEntries(blocks.map((block) => [block.name, defineMacro(block)]));
  const dispatch = hostFunction(
    'dispatch',
    ['name', 'namespace'],
    ([name]) => macros[`${dialect}__${name}`] ?? macros[`default__${name}`],
  );
  const translate = hostFunction('translate_type', ['label'], ([label]) => (label === 'string' ? 'text' : label));
  const context = fromJson({
    adapter: { dispatch },
    api: { Column: { translate_type: translate } },
    target: { name: 'dev', schema: 'main' },
  });
  const values = {
    ...macros,
    ...Object.fromEntries(context.entries()),
    dbt: hostRecord('dbt', macros),
    modules: fromJson(pythonModules(() => NOW)),
  };
  return render(`{{ ${call} }}`, { values }).replace(/\s+/g, ' ').trim();
}

test.each(DIALECTS)('every macro for %s compiles and has one definition', (dialect) => {
  const source = builtinMacros(dialect);
  expect(() => compileTemplate(source, 'builtins')).not.toThrow();
  const names = scanBlocks(source, 'builtins', ['macro']).map(({ name }) => name);
  expect(names).toEqual([...new Set(names)]);
  const variants = Object.keys(DIALECT[dialect].adapter.macros).map((name) => `${dialect}__${name}`);
  expect(names).toEqual(expect.arrayContaining(variants));
});

test.each<[DialectName, string, string]>([
  ['snowflake', "dateadd('day', 1, 'd')", 'dateadd(day, 1, d)'],
  ['snowflake', "safe_cast(5, 'int')", "try_cast('5' as int)"],
  ['snowflake', "cast('g', 'GEOGRAPHY')", 'to_geography(g)'],
  ['snowflake', "listagg('a', order_by_clause='order by b')", "listagg(a, ',') within group (order by b)"],
  ['snowflake', 'escape_single_quotes("a\'b")', "a\\'b"],
  ['snowflake', "generate_schema_name(' mart ', none)", 'main_mart'],
  ['snowflake', "generate_alias_name(none, {'name': 'orders', 'version': 1.5})", 'orders_v1_5'],
  ['bigquery', "split_part('a', 'b', 2)", 'split(a, b)[safe_offset(1)]'],
  ['bigquery', 'array_construct()', 'array<integer>[]'],
  ['databricks', "concat(['a', 'b'])", 'concat(a, b)'],
  ['trino', "dateadd('day', 1, 'd')", "date_add('day', 1, d)"],
  ['trino', "hash('a')", 'lower(to_hex(md5(to_utf8(cast(a as varchar)))))'],
  ['trino', "listagg('a', \"'|'\", 'order by b', 2)", "array_join(slice(array_agg(a order by b), 1, 2), '|')"],
  ['athena', "array_construct([], 'date')", 'try_cast(array[] as array(date))'],
  ['athena', "any_value('a')", 'arbitrary(a)'],
  ['redshift', "any_value('a')", 'min(a)'],
  ['redshift', "datediff('a', 'b', 'day')", 'datediff(day, a, b)'],
  ['redshift', "listagg('a', \"'|'\", none, 3)", "regexp_substr(listagg(a, '|'), '([^\\\\|]+\\\\|){1,2}[^\\\\|]+')"],
])('%s writes %s as %s', (dialect, call, expected) => expect(sql(dialect, call)).toBe(expected));

test('a date spine is as long as the warehouse says, or one row with no answer', () => {
  const spine = (rows: string) =>
    sql(
      'duckdb',
      "date_spine('day', 'a', 'b')",
      `{% macro statement(name, fetch_result) %}{% do caller() %}{% endmacro %}
       {% macro load_result(name) %}{{ return({'data': ${rows}}) }}{% endmacro %}`,
    );
  expect(spine('[[31]]')).toContain('generate_series(1, 31)');
  expect(spine('[]')).toContain('generate_series(1, 1)');
});

test('built-ins call one another through dispatch', () => {
  const override = '{% macro snowflake__date_trunc(part, date) %}mine{% endmacro %}';
  expect(sql('snowflake', "last_day('d', 'month')", override)).toBe(
    'cast(dateadd(day, -1, dateadd(month, 1, mine)) as date)',
  );
});

// DuckDB also runs the SQL written for Postgres.
test.each<DialectName>(['duckdb', 'postgres'])('the SQL for %s gives the right values', async (dialect) => {
  const connection = await (await DuckDBInstance.create()).connect();
  const value = async (query: string) => String((await connection.runAndReadAll(query)).getRows()[0][0]);
  const [first, second] = ['"timestamp \'2023-12-31 23:00:00\'"', '"timestamp \'2024-02-01 01:00:00\'"'];
  for (const [call, expected] of [
    [`datediff(${first}, ${second}, 'month')`, '2'],
    [`datediff(${first}, ${second}, 'hour')`, String(31 * 24 + 2)],
    [`dateadd('week', 1, ${first})`, '2024-01-07 23:00:00'],
    [`last_day(${second}, 'quarter')`, '2024-03-31'],
    ['split_part("\'a-b-c\'", "\'-\'", -1)', 'c'],
  ]) {
    expect(await value(`select ${sql(dialect, call)}`)).toBe(expected);
  }
  expect(await value(`select sum(generated_number)::int from (${sql(dialect, 'generate_series(5)')})`)).toBe('15');
  connection.closeSync();
});
