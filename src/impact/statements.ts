/** What a hook's statement reads and writes, as fingerprints. */
import type { Statement } from '../estate/index.js';
import {
  columnKey,
  columnOf,
  type DialectName,
  idsOf,
  type Meaning,
  queryMeaning,
  type Symbols,
} from '../sql/index.js';

export interface StatementContext {
  readonly symbols: Symbols;
  readonly dialect: DialectName;
  readonly meaningOf: (id: string) => Meaning;
}

export interface Written {
  /** What it does, and to which rows. */
  readonly rows: string;
  /** The values that it writes, in order. */
  readonly values: readonly string[];
}

const WRITES = new Set<Statement['action']>([
  'insert',
  'update',
  'delete',
  'merge',
  'replace',
  'export',
  'add-column',
  'drop-column',
]);

export const isWrite = ({ action }: Statement): boolean => WRITES.has(action);

/** The values of the columns that `text` names. Of open columns, any word may be one. */
export function valuesNamedIn({ symbols, dialect }: StatementContext, meaning: Meaning, text: string): string[] {
  const words = [...new Set(text.match(/[\p{L}_][\p{L}\p{N}_$]*/gu))];
  return words.map(
    (word) => (columnOf(symbols, meaning, columnKey(word, dialect)) ?? columnOf(symbols, meaning, word))?.id ?? '',
  );
}

export function writtenBy(context: StatementContext, statement: Statement): Written {
  const { symbols, meaningOf } = context;
  const { action, text, plan, columns = [], mentions } = statement;
  if (plan !== undefined && action !== 'alter') {
    const query = queryMeaning(symbols, plan, meaningOf);
    // The query is all there is to these. The rest have options as well, which may name columns.
    const isWhole = action === 'insert' || action === 'update' || action === 'delete';
    const named = isWhole ? [] : mentions.flatMap((id) => valuesNamedIn(context, meaningOf(id), text));
    const rows = symbols.id(`${action} ${isWhole ? columns.join() : text}`, [symbols.rows(query.rows), ...named]);
    const labels = query.shape.map((name) => (isWhole || typeof name !== 'string' ? '' : name));
    return { rows, values: query.values.map(({ id }, index) => symbols.id(`as ${labels[index]}`, [id])) };
  }
  const readsAny = action === 'unknown' || (action !== 'alter' && text.includes('*'));
  const read = mentions
    .map(meaningOf)
    .flatMap((meaning) => [
      action === 'alter' || action.endsWith('column') ? '' : symbols.rows(meaning.rows),
      ...(readsAny ? idsOf(meaning.values) : valuesNamedIn(context, meaning, text)),
    ]);
  return { rows: symbols.id(`statement ${text}`, read), values: [] };
}
