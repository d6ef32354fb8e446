import { analyseQuery, columnKey, opaqueMeaning, queryMeaning, Symbols } from '../../src/sql/index.js';

/** A name ending in `*` stands for open columns, with the names before it known. Other tables are wholly open. */
const TABLES = {
  books: 'book_id author_id title price pages tags',
  authors: 'author_id name born',
  loans: 'loan_id book_id day fine',
  shelf: 'book_id aisle *',
};

export function analyse(sql, dialect = 'snowflake') {
  return analyseQuery(sql, {
    dialect,
    findTable(name) {
      const id = name.at(-1).text.toLowerCase();
      const names = (TABLES[id] ?? '*').split(' ');
      const keys = names.filter((each) => each !== '*').map((each) => columnKey(each, dialect));
      return { id, shape: names.includes('*') ? [{ known: keys, absent: [] }] : keys };
    },
  });
}

const listed = (reads) =>
  reads
    .map(({ table, column, guessed }) => `${table}.${column}${guessed ? '?' : ''}`)
    .sort()
    .join(' ');

/** Each column's sources, and under `#rows` the row sources. A guess ends in `?`. */
export function lineage(sql, dialect) {
  const { columns, rowSources, problems } = analyse(sql, dialect);
  if (problems.length > 0) throw new Error(problems[0].message);
  const rows = rowSources.length > 0 ? { '#rows': listed(rowSources) } : {};
  return { ...Object.fromEntries(columns.map(({ name, sources }) => [name, listed(sources)])), ...rows };
}

/** `same`, `rows`, or the positions from 1 of the columns whose values differ. */
export function compare(before, after, dialect = 'snowflake') {
  const symbols = new Symbols();
  const [was, is] = [before, after].map((sql) => {
    const { plan, problems } = analyse(sql, dialect);
    if (problems.length > 0) throw new Error(problems[0].message);
    return queryMeaning(symbols, plan, (id) => opaqueMeaning(symbols, id));
  });
  if (symbols.rows(was.rows) !== symbols.rows(is.rows)) return 'rows';
  return was.values.flatMap(({ id }, index) => (id === is.values[index].id ? [] : [index + 1])).join() || 'same';
}
