// How many of the queries in sqlglot's dialect tests are followed, and whether any of their tokens is dropped.
// Usage, after `npm run build`: node bench/dialect-queries.mjs SQLGLOT_CHECKOUT [--held-out] [--verbose]
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import {
  analyseQuery,
  DIALECT,
  OPEN_SHAPE,
  opaqueMeaning,
  queryMeaning,
  Symbols,
  tokensOf,
  wordSet,
} from '../dist/sql/index.js';
import { parse } from '../dist/sql/parse/index.js';

const TARGET = 1970;
/** sqlglot's name for each dialect, and ours. */
const TUNED = Object.fromEntries(
  ['snowflake', 'bigquery', 'databricks', 'postgres', 'redshift', 'duckdb'].map((name) => [name, name]),
);
const HELD_OUT = { presto: 'trino', trino: 'trino', athena: 'athena', spark: 'databricks' };

/** Tokens that SQL lets one leave out where deleting them gives the same tree: `inner join`, `filter (where a)`. */
const OPTIONAL = wordSet(`, ; * as asc inner cross outer directed lateral distinct table array where not materialized
  first next row rows only all key`);

const { values: flags, positionals } = parseArgs({
  options: { 'held-out': { type: 'boolean' }, verbose: { type: 'boolean' } },
  allowPositionals: true,
});
if (positionals.length !== 1) throw new Error('Give the path of a checkout of sqlglot.');
const dialects = flags['held-out'] ? HELD_OUT : TUNED;
const extractor = fileURLToPath(new URL('dialect-queries.py', import.meta.url));
const queries = JSON.parse(execFileSync('python3', [extractor, positionals[0], ...Object.keys(dialects)]));

const findTable = (name) => ({ id: name.map(({ text }) => text).join('.'), shape: OPEN_SHAPE });
const treeOf = (sql, dialect) =>
  JSON.stringify(parse(sql, DIALECT[dialect]).query, (key, value) =>
    key === 'start' || key === 'end' ? undefined : value,
  );

function fingerprint(symbols, { plan, shape, problems }) {
  const { rows, order, values } = queryMeaning(symbols, plan, (id) => opaqueMeaning(symbols, id));
  // The name of a column with no alias is its text, which would show any edit.
  const names = shape.map((name) => (typeof name === 'string' && /^\w+$/.test(name) ? name : ''));
  return JSON.stringify([
    symbols.rows(rows),
    order,
    values.map(({ id }) => id),
    names,
    problems.map(({ code }) => code),
  ]);
}

/** The token left out, and replaced by another of its kind. */
function editsOf(sql, { kind, start, end }) {
  const text = sql.slice(start, end);
  const other = { word: 'zzz', number: '987', string: "'zzz'", quoted: `${text[0]}zzz${text[0]}` }[kind];
  const edit = (how, put) => ({ how, sql: `${sql.slice(0, start)}${put}${sql.slice(end)}` });
  return [edit('deleted', ' '), ...(other && other !== text ? [edit('changed', other)] : [])];
}

/** Each edit of one token, and what shows it: a refusal or the fingerprint, only the tree, or nothing. */
function tryEdits(sql, dialect, analysis) {
  const symbols = new Symbols();
  const [tree, meaning] = [treeOf(sql, dialect), fingerprint(symbols, analysis)];
  const outcomeOf = (token, edit) => {
    const edited = analyseQuery(edit.sql, { dialect, findTable });
    if (!edited.plan) return 'refused';
    if (fingerprint(symbols, edited) !== meaning) return 'in the fingerprint';
    if (treeOf(edit.sql, dialect) !== tree) return 'in the tree alone';
    return edit.how === 'deleted' && OPTIONAL.has(token.key) ? 'an optional token' : 'dropped';
  };
  return tokensOf(sql, dialect).flatMap((token) =>
    editsOf(sql, token).map((edit) => ({ at: token.start, how: edit.how, outcome: outcomeOf(token, edit) })),
  );
}

function show(label, dialect, sql, at) {
  const excerpt = `${sql.slice(Math.max(0, at - 60), at)}▶${sql.slice(at, at + 60)}`.replace(/\s+/g, ' ');
  console.log(`${label} (${dialect}): ${excerpt}`);
}

const results = queries.map(([theirs, sql]) => {
  const dialect = dialects[theirs];
  const analysis = analyseQuery(sql, { dialect, findTable });
  // Many of the queries read a column with no FROM, so a missing one says nothing of the parser.
  const problem = analysis.problems.find(({ code }) => code === 'unsupported-sql' || code === 'invalid-sql');
  if (problem && flags.verbose) show(`${problem.severity}: ${problem.message}`, dialect, sql, problem.offset);
  const edits = analysis.plan ? tryEdits(sql, dialect, analysis) : [];
  for (const { at, how, outcome } of edits) {
    if (outcome === 'dropped' || (flags.verbose && outcome === 'in the tree alone'))
      show(`${how}, ${outcome}`, dialect, sql, at);
  }
  return { parsed: analysis.plan !== undefined, problem, edits };
});

const count = (items, test) => items.filter(test).length;
const parsed = count(results, (result) => result.parsed);
const edits = results.flatMap((result) => result.edits);
const outcomes = ['refused', 'in the fingerprint', 'in the tree alone', 'an optional token', 'dropped'];
console.table({
  Queries: results.length,
  'Parsed and resolved': parsed,
  '… with no gap': count(results, (result) => result.parsed && result.problem?.severity !== 'gap'),
  'Called invalid': count(results, ({ problem }) => problem?.severity === 'fault'),
  'Edits of one token': edits.length,
  ...Object.fromEntries(outcomes.map((name) => [`… ${name}`, count(edits, ({ outcome }) => outcome === name)])),
});
if (edits.some(({ outcome }) => outcome === 'dropped') || (!flags['held-out'] && parsed < TARGET)) process.exitCode = 1;
