import { Callable, Dict, HostObject, hostFunction, NO_KWARGS, toText, type Value } from '../../jinja/index.js';
import type { FetchedPart, RenderHost } from './host.js';
import { placeholder } from './unset.js';

/** Date spines ask this only to size a series of numbers, which no lineage depends on. */
const ROW_COUNT_STATEMENT = 'get_intervals_between';

/**
 * A query's result, or any part of one. It is empty, yet `rows[0][0]` and `columns[0].values()` still give
 * something, so that the template goes on. Printing a part is noted; deciding anything by it needs the data.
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

  override arithmetic(): Value {
    this.inspected();
    return this;
  }

  override items(): Value[] {
    this.inspected();
    return [];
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
    const { fetched } = this.host.findings;
    if (!fetched.includes(this.part)) this.inspected();
    return (this.part.token ||= placeholder(`result_${fetched.indexOf(this.part) + 1}_`));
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
  host.findings.statements.push(toText(sql));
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
