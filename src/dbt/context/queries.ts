import {
  Callable,
  charge,
  Dict,
  HostObject,
  hostFunction,
  NO_KWARGS,
  toText,
  Tuple,
  type Value,
} from '../../jinja/index.js';
import { analyseQuery, DIALECT, OPEN_SHAPE, tokensOf } from '../../sql/index.js';
import { joinName } from '../graph/tables.js';
import type { FetchedPart, RenderHost } from './host.js';
import { resultToken, VALUE_TOKEN } from './stand-ins.js';

/** Date spines ask this only to size a series of numbers, which no lineage depends on. */
const ROW_COUNT_STATEMENT = 'get_intervals_between';

/** The step from a list to any of its items. */
const ITEM = '#';

/** The paths, less the steps that only lead to the rows, of the parts that have an item for each column. */
const BY_COLUMN = /^(?:columns|column_names|(?:#|\d+)(?: dict \(\))?)(?: (keys|values|items) \(\))?$/;

/** The names of a query's columns as its result spells them, if they can all be told. */
function resultColumns(host: RenderHost, sql: string): string[] | undefined {
  const { dialect } = host;
  charge(sql.length);
  const { shape } = analyseQuery(sql, {
    dialect,
    findTable(parts) {
      const { id, columns, complete } = host.ask('columns', joinName(parts));
      return { id, shape: complete ? columns.map(({ name }) => name) : OPEN_SHAPE };
    },
  });
  const keys = shape.filter((key) => typeof key === 'string');
  if (keys.length < shape.length) return undefined;
  const tokens = DIALECT[dialect].quotesKeepCase ? [] : (tokensOf(sql, dialect) ?? []);
  return keys.map((key) => tokens.find(({ text }) => text.toLowerCase() === key)?.text ?? key);
}

/**
 * A query's result, or any part of one. It is empty, or holds one stand-in, yet `rows[0][0]` and
 * `columns[0].values()` always give something, so that the template goes on. Printing a part is noted; deciding
 * anything by it needs the data.
 */
class Unfetched extends HostObject {
  readonly typeName = 'query result';

  constructor(
    private readonly host: RenderHost,
    private readonly part: FetchedPart,
  ) {
    super();
  }

  private step(...keys: readonly Value[]): Value {
    const { fetched } = this.host.findings;
    const { sql, asker } = this.part;
    const part = { sql, asker, path: [...this.part.path, ...keys.map(toText)] };
    this.part.token ??= '';
    fetched.push(part);
    return new Unfetched(this.host, part);
  }

  override inspected(): void {
    needsData(this.host, this.part.asker);
  }

  attribute(name: string): Value {
    return name === 'print_table' ? new Callable(name, () => '') : this.step(name);
  }

  override item(key: Value): Value {
    return this.step(key);
  }

  override call(args: readonly Value[]): Value {
    return this.step('()', ...args);
  }

  override arithmetic(operator: string, other: Value, reversed: boolean): Value {
    this.inspected();
    if (operator !== '+' || typeof other !== 'string') return this;
    return reversed ? other + this.text() : this.text() + other;
  }

  override items(): Value[] {
    this.inspected();
    if (!this.host.findings.standsIn) return [];
    const path = this.part.path.filter((step) => !['table', 'rows', 'data'].includes(step)).join(' ');
    const byColumn = BY_COLUMN.exec(path);
    const names = (byColumn && resultColumns(this.host, this.part.sql)) ?? [VALUE_TOKEN];
    if (path === 'column_names' || byColumn?.[1] === 'keys') return names;
    return names.map((name) => (path.endsWith('items ()') ? new Tuple([name, this.step(ITEM)]) : this.step(ITEM)));
  }

  override compare(): number {
    this.inspected();
    return 0;
  }

  override equals(): boolean {
    this.inspected();
    return false;
  }

  override text(): string {
    const { fetched, standsIn } = this.host.findings;
    if (standsIn || !fetched.includes(this.part)) this.inspected();
    return standsIn ? VALUE_TOKEN : (this.part.token ||= resultToken(fetched.indexOf(this.part) + 1));
  }

  override repr(): string {
    return this.text();
  }
}

export function needsData(host: RenderHost, asker: string): void {
  if (host.mode === 'parse') return;
  const message = 'Its SQL depends on the result of a query to the warehouse, which Callisto does not run.';
  const fix = 'Pass a manifest from `dbt compile` with --manifest to analyse the compiled SQL.';
  host.guess({ severity: 'gap', code: 'needs-data', message, fix }, asker);
}

export function runQuery(host: RenderHost, sql: Value, asker: string): Value {
  const { findings } = host;
  findings.statements.push(toText(sql));
  if (!findings.guessed && findings.fetched.length === 0) findings.surelySent = findings.statements.length;
  return new Unfetched(host, { sql: toText(sql), asker, path: [] });
}

/** `run_query`, `statement` and `load_result`. */
export function queryFunctions(host: RenderHost): Record<string, Value> {
  const results = new Map<string, Value>();
  return {
    run_query: hostFunction('run_query', ['sql'], ([sql]) => runQuery(host, sql, 'run_query')),
    statement: new Callable('statement', (args, kwargs, runtime) => {
      const body = kwargs.get('caller');
      if (host.mode === 'parse' || !(body instanceof Callable)) return '';
      const name = toText(args[0] ?? kwargs.get('name') ?? '');
      const result = runQuery(host, body.invoke([], NO_KWARGS, runtime), 'statement');
      const data = name === ROW_COUNT_STATEMENT ? [] : result;
      results.set(name, new Dict(['table', 'data', 'response'].map((key) => [key, key === 'data' ? data : result])));
      return '';
    }),
    load_result: hostFunction('load_result', ['name'], ([name]) => results.get(toText(name)) ?? null),
  };
}

/** The tables that the statements fill and that `sql` then reads: their lineage is out of our sight. */
export function scratchTables(statements: readonly string[], sql: string): string[] {
  const writes = /\b(?:(?:table|view)(?:\s+if\s+not\s+exists)?|into|update)\s+([\w$."`-]+)/gi;
  const written = statements
    .filter((statement) => /\b(create|insert|merge|update)\b/i.test(statement))
    .flatMap((statement) => [...statement.matchAll(writes)].map(([, name = '']) => name.toLowerCase()));
  const lower = sql.toLowerCase();
  return [...new Set(written)].filter((name) => /[._]/.test(name) && lower.includes(name));
}
