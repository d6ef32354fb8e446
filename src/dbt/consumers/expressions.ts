import { columnKey, columnsInExpression, displayName, type DialectName } from '../../sql/index.js';
import { digestOf } from '../cache/digest.js';
import { hasJinja } from '../context/values.js';
import type { Cache } from '../inputs.js';

const PLAIN_NAME = /^(?!(true|false|null|current_\w+)$)[a-z_]\w*$/i;

/** Finds the columns, by display name, in the SQL fragments that YAML holds. */
export class ExpressionColumns {
  constructor(
    private readonly cache: Cache,
    readonly dialect: DialectName,
  ) {}

  /** Undefined if any of them cannot be read. */
  inAll(expressions: readonly string[]): string[] | undefined {
    const found = expressions.map((expression) => this.inOne(expression.trim()));
    return found.every((columns) => columns !== null) ? [...new Set(found.flat())] : undefined;
  }

  private inOne(sql: string): readonly string[] | null {
    const { dialect, cache } = this;
    if (PLAIN_NAME.test(sql)) return [displayName(columnKey(sql, dialect), dialect)];
    if (hasJinja(sql)) return null;
    const key = digestOf('expression', dialect, sql);
    let known = cache.get(key) as { readonly columns: readonly string[] | null } | undefined;
    if (!known) {
      // A key may be written `a, b`.
      known = {
        columns: columnsInExpression(sql, dialect) ?? columnsInExpression(`coalesce(${sql}\n)`, dialect) ?? null,
      };
      cache.set(key, known);
    }
    return known.columns;
  }
}
