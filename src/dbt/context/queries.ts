import { Callable, Dict, HostObject, hostFunction, NO_KWARGS, toText, type Value } from '../../jinja/index.js';
import type { Host } from './host.js';
import { placeholder } from './unset.js';

/** Date spines ask this only to size a series of numbers, which no lineage depends on. */
const ROW_COUNT_STATEMENT = 'get_intervals_between';

/**
 * A query's result, or any part of one. It is empty, yet `rows[0][0]` and `columns[0].values()` still give
 * something, so that the template goes on.
 */
class Unfetched extends HostObject {
  readonly typeName = 'query result';

  constructor(private readonly onRead: () => void) {
    super();
  }

  attribute(name: string): Value {
    return name === 'print_table' ? new Callable(name, () => '') : this.item();
  }

  override item(): Value {
    this.onRead();
    return this;
  }

  override call(): Value {
    return this.item();
  }

  override arithmetic(): Value {
    return this.item();
  }

  override items(): Value[] {
    this.onRead();
    return [];
  }

  override compare(): number {
    this.onRead();
    return 0;
  }

  override equals(): boolean {
    this.onRead();
    return false;
  }

  override text(): string {
    this.onRead();
    return placeholder('result');
  }

  override repr(): string {
    return this.text();
  }
}

export function needsData(host: Host, asker: string): void {
  if (host.mode === 'parse') return;
  const message = 'Its SQL depends on the result of a query to the warehouse, which Callisto does not run.';
  const fix = 'Pass a manifest from `dbt compile` with --manifest to analyse the compiled SQL.';
  host.guess({ severity: 'gap', code: 'needs-data', message, fix }, asker);
}

export function runQuery(host: Host, sql: Value, asker: string): Value {
  host.findings.statements.push(toText(sql));
  return new Unfetched(() => needsData(host, asker));
}

/** `run_query`, `statement` and `load_result`. */
export function queryFunctions(host: Host): Record<string, Value> {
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
