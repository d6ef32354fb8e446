import { DuckDBInstance } from '@duckdb/node-api';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { analyse, compare } from './support.js';

const COLUMNS = ['loan_id', 'book_id', 'day', 'fine'];
const ROWS = '(1, 1, 5, 2), (2, 1, 3, null), (3, 2, 4, 7), (4, 2, 9, 1), (5, 3, 1, 6), (6, 3, null, 8)';

/** Each takes a relation of `k`, an integer, and `s`, a struct of `a` and `b`, and gives another. */
const STEPS = [
  (r) => `select k % 2 as k, list(s order by k, s.a, s.b)[1] as s from ${r} group by all`,
  (r) => `select k % 3 as k, list(s order by s desc)[1] as s from ${r} group by all`,
  (r) => `select k % 2 as k, max(s) as s from ${r} group by all`,
  (r) => `select k, if(s.b > 3, s, {'a': k, 'b': s.a}) as s from ${r}`,
  (r) => `select k, if(s.a > 3, s, null) as s from ${r}`,
  (r) => `select k, coalesce(s, {'a': 0, 'b': k}) as s from ${r}`,
  (r) => `select k, {'a': s.b, 'b': s.a + 1} as s from ${r}`,
  (r) => `select k, e as s from ${r}, unnest([s, {'a': s.b, 'b': 1}]) as u (e)`,
  (r) => `select k, unnest(l) as s from (select k, list(distinct s) as l from ${r} group by k)`,
  (r) => `select k, s from ${r} union all select fine, {'a': day, 'b': book_id} from loans`,
  (r) => `select distinct k % 2 as k, s from ${r}`,
  (r) => `select l.day as k, x.s from loans l left join ${r} x on x.k = l.fine`,
  (r) => `select w.k, w.s from (select t as w from ${r} t)`,
  (r) =>
    `select k, (select x.s from ${r} x where x.k <= l.k order by x.k desc, x.s limit 1) as s from (select fine as k from loans) l`,
];

const queryOf = (steps, [k, a, b]) =>
  `select s.* from ${steps.reduce((r, step) => `(${step(r)})`, `(select ${k} as k, {'a': ${a}, 'b': ${b}} as s from loans)`)}`;

test('what DuckDB computes differently has another fingerprint, and the changed column among its sources', async () => {
  const instance = await DuckDBInstance.create(':memory:', { autoload_known_extensions: 'false', threads: '1' });
  const connection = await instance.connect();
  await connection.run(`create table loans as from (values ${ROWS}) t (${COLUMNS.join()})`);
  const valuesOf = async (sql) => {
    const rows = (await connection.runAndReadAll(sql)).getRowsJson();
    return [0, 1].map((index) => rows.map((row) => String(row[index])).sort());
  };
  const column = fc.constantFrom(...COLUMNS);
  let spared = 0;
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...STEPS), { minLength: 1, maxLength: 3 }),
    fc.tuple(column, column, column),
    fc.nat(2),
    column,
    async (steps, inputs, position, other) => {
      const [before, after] = [queryOf(steps, inputs), queryOf(steps, inputs.with(position, `10 - ${other}`))];
      const [was, is] = [await valuesOf(before), await valuesOf(after)];
      const effect = compare(before, after, 'duckdb');
      const { columns, rowSources } = analyse(after, 'duckdb');
      expect(columns.map(({ name }) => name)).toEqual(['a', 'b']);
      columns.forEach(({ sources }, index) => {
        const isRead = [...sources, ...rowSources].some((read) => read.column === other);
        if (isRead && (effect === 'rows' || effect.includes(String(index + 1)))) return;
        expect([after, is[index]]).toEqual([after, was[index]]);
        spared++;
      });
    },
  );
  await fc.assert(property, { numRuns: Number(process.env.CALLISTO_PROPERTY_RUNS ?? 100) });
  expect(spared).toBeGreaterThan(10);
  connection.closeSync();
  instance.closeSync();
});
