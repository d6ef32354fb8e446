/** The clauses of the standard's JSON functions, which XMLTABLE shares. */
import type { NamePart } from '../analysis.js';
import type { Expr } from '../syntax.js';
import { wordSet } from '../words.js';
import type { Cursor } from './cursor.js';
import { parseType } from './types.js';

const FUNCTIONS = wordSet(`json_query json_value json_exists json_object json_array json_objectagg json_arrayagg json
  json_serialize xmlexists`);
const WORDS = wordSet(`format json encoding utf8 utf16 utf32 with without conditional unconditional array wrapper keep
  omit quotes on scalar string error null true false unknown empty object absent unique keys exists not by ref`);

export const isJsonFunction = (name: string): boolean => FUNCTIONS.has(name);

/** The optional `key` of `json_object(key 'a' value b)`. */
export function takeJsonKey(cursor: Cursor): void {
  const { kind, key } = cursor.peek(1);
  const isName = cursor.atName(1) && key !== 'value' && !WORDS.has(key) && !cursor.atFollower(1);
  if (kind === 'string' || isName) cursor.take('key');
}

/** One word or clause after an argument. */
export function parseJsonClause(cursor: Cursor): Expr | undefined {
  const { start, key } = cursor.peek();
  if (WORDS.has(key)) return cursor.literal(`#${cursor.next().key}`);
  if (cursor.take('returning')) return cursor.literal(`#returning ${parseType(cursor)}`, start);
  if (!cursor.takeAny('passing', 'default', 'path', 'value', ':')) return undefined;
  if (!cursor.take('by', 'ref')) cursor.take('by', 'value');
  return cursor.call(key === ':' ? '#value' : `#${key}`, [cursor.expression()], start);
}

function parseClauses(cursor: Cursor): Expr[] {
  const parseName = () => (cursor.take('as') ? cursor.literal(`#as ${cursor.next().text}`) : undefined);
  const clauses: Expr[] = [];
  for (let clause; (clause = parseJsonClause(cursor) ?? parseName());) clauses.push(clause);
  return clauses;
}

/** What follows `columns`. Adds their names to `names`. */
function parseColumns(cursor: Cursor, names: NamePart[]): Expr {
  const { start } = cursor;
  const parseColumn = (): Expr[] => {
    const isNested = cursor.at('nested', 'path') || (cursor.at('nested') && cursor.peek(1).kind === 'string');
    if (isNested && cursor.take('nested')) {
      cursor.take('path');
      const path = [cursor.expression(), ...parseClauses(cursor)];
      cursor.expect('columns');
      return [...path, cursor.nested(() => parseColumns(cursor, names))];
    }
    const name = cursor.namePart();
    names.push(name);
    // With no path of its own, a column reads the key that it is named after.
    const type = cursor.take('for', 'ordinality') ? 'ordinality' : parseType(cursor);
    return [cursor.literal(`#as ${name.text} ${type}`), ...parseClauses(cursor)];
  };
  const columns = cursor.at('(') ? cursor.oneOrList(parseColumn) : cursor.list(parseColumn);
  return cursor.call('#columns', columns.flat(), start);
}

/** JSON_TABLE or XMLTABLE, from its opening parenthesis. */
export function parseDocumentTable(cursor: Cursor, name: string, start: number): { call: Expr; columns: NamePart[] } {
  const columns: NamePart[] = [];
  cursor.expect('(');
  const args = cursor.list(() => [cursor.expression(), ...parseClauses(cursor)]).flat();
  cursor.expect('columns');
  args.push(parseColumns(cursor, columns));
  // `plan (…)` and `error on error`
  args.push(cursor.literal(cursor.skipItem()));
  cursor.expect(')');
  return { call: cursor.call(`#${name}`, args, start), columns };
}
