/** Arguments in which a bare word is no column, even where a column has that name. */
import type { Expr, QuerySyntax } from '../syntax.js';
import type { Cursor } from './cursor.js';
import { parseDatePart } from './date-parts.js';
import { selectFromTable } from './table-name.js';

const FORM = /^nfk?[cd]$/;
/** The words that a function takes as its second argument. */
const SECOND = new Map([
  ['normalize', FORM],
  ['normalize_and_casefold', FORM],
  ['convert', /^sql_\w+$/],
]);

const subquery = (cursor: Cursor, query: QuerySyntax, start: number): Expr => ({
  kind: 'subquery',
  query,
  exists: false,
  start,
  end: cursor.end,
});

/** `table(orders) partition by shop`. All of its columns are read, so what follows it can stay as text. */
function parseTableArgument(cursor: Cursor): Expr | undefined {
  const { start } = cursor;
  if (!cursor.at('table', '(') || !(cursor.atName(2) || cursor.atQuery(2))) return undefined;
  cursor.next();
  const query = cursor.inParentheses(() => (cursor.atQuery() ? cursor.query() : selectFromTable(cursor)));
  const table = subquery(cursor, query, start);
  const rest = cursor.skipItem();
  return rest ? cursor.call('#table', [table, cursor.literal(rest)], start) : table;
}

/** Trino's `descriptor(a, b int)`, which names columns of a table argument or of the result. */
function parseDescriptor(cursor: Cursor): Expr | undefined {
  const { start } = cursor;
  if (cursor.clause !== 'table function' || !cursor.at('descriptor', '(')) return undefined;
  cursor.next();
  const fields = cursor.oneOrList(() => cursor.literal(`${cursor.namePart().text} ${cursor.skipItem()}`.trim()));
  return cursor.call('#descriptor', fields, start);
}

function parseXmlArgument(cursor: Cursor, functionName: string): Expr | undefined {
  const { start } = cursor;
  if (['xmlelement', 'xmlpi'].includes(functionName) && cursor.take('name'))
    return cursor.literal(`#name ${cursor.namePart().text}`, start);
  const kind = ['xmlparse', 'xmlserialize'].includes(functionName) && cursor.takeAny('document', 'content');
  return kind ? cursor.call(`#${kind}`, [cursor.expression()], start) : undefined;
}

export function parseKeywordArgument(cursor: Cursor, functionName: string, index: number): Expr | undefined {
  const { start, key } = cursor.peek();
  if (index === 1 && cursor.peek(1).key === ')' && SECOND.get(functionName)?.test(key))
    return cursor.literal(`#${cursor.next().key}`);
  // A model is read as a table is: dbt may build it, and its results then follow its training data.
  if (key === 'model' && /^(?:ml|ai)\./.test(functionName) && cursor.atName(1) && !cursor.atFollower(1)) {
    cursor.next();
    return cursor.call('#model', [subquery(cursor, selectFromTable(cursor), start)], start);
  }
  return (
    parseDatePart(cursor, functionName, index) ??
    parseTableArgument(cursor) ??
    (index === 0 ? parseXmlArgument(cursor, functionName) : undefined) ??
    parseDescriptor(cursor)
  );
}
