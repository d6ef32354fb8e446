/** What a hook's statement reads and writes, as fingerprints. */
import type { Statement } from '../estate/index.js';
import {
  columnKey,
  columnOf,
  type DialectName,
  idsOf,
  type Meaning,
  queryMeaning,
  type Shape,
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
  'overwrite',
  'load',
  'create',
  'truncate',
  'drop',
  'export',
  'add-column',
  'drop-column',
  'rename-column',
]);

export const isWrite = ({ action }: Statement): boolean => WRITES.has(action);

export const isInsert = ({ action }: Statement): boolean => action === 'insert' || action === 'overwrite';

/** Whether the rows that its target has decide what it does. */
export const matchesRows = ({ action }: Statement): boolean => ['update', 'delete', 'merge'].includes(action);

/** As one code span of a message. */
export const quotedSql = ({ text }: Statement): string =>
  `\`${text.slice(0, 80).replaceAll('`', '')}${text.length > 80 ? '…' : ''}\``;

/** An asset's id, or the place of an export. */
export const targetName = (target = ''): string => target.replace(/^(table|(source|model|seed|snapshot)\.\w+)\./, '');

/** The names of the columns that a write by position fills, in order. */
export const filledColumns = (shape: Shape, { width }: Statement): string[] =>
  shape.slice(0, width).map((key) => (typeof key === 'string' ? key : '*'));

/** The values of the columns that `text` names. Of open columns, any word may be one. */
export function valuesNamedIn({ symbols, dialect }: StatementContext, meaning: Meaning, text: string): string[] {
  const words = [...new Set(text.match(/[\p{L}_][\p{L}\p{N}_$]*/gu))];
  return words.map(
    (word) => (columnOf(symbols, meaning, columnKey(word, dialect)) ?? columnOf(symbols, meaning, word))?.id ?? '',
  );
}

export function writtenBy(context: StatementContext, statement: Statement): Written {
  const { symbols, meaningOf } = context;
  const { action, text, plan, columns = [], mentions, positional } = statement;
  if (plan !== undefined && action !== 'alter') {
    const query = queryMeaning(symbols, plan, meaningOf);
    // The query is all there is to these. The rest have options as well, which may name columns.
    const isWhole = isInsert(statement) || action === 'update' || action === 'delete';
    const named = isWhole ? [] : mentions.flatMap((id) => valuesNamedIn(context, meaningOf(id), text));
    const rows = symbols.id(`${action} ${isWhole ? columns.join() : text}`, [symbols.rows(query.rows), ...named]);
    const labels = query.shape.map((name) => (isWhole || typeof name !== 'string' ? '' : name));
    return { rows, values: query.values.map(({ id }, index) => symbols.id(`as ${labels[index]}`, [id])) };
  }
  const readsAny =
    action === 'unknown' || (action === 'merge' && positional) || (action !== 'alter' && text.includes('*'));
  const read = mentions
    .map(meaningOf)
    .flatMap((meaning) => [
      action === 'alter' || action.endsWith('column') ? '' : symbols.rows(meaning.rows),
      ...(readsAny ? idsOf(meaning.values) : valuesNamedIn(context, meaning, text)),
    ]);
  return { rows: symbols.id(`statement ${text}`, read), values: [] };
}
