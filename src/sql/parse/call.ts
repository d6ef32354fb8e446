import type { NamePart } from '../analysis.js';
import type { Expr } from '../syntax.js';
import { SqlSyntaxError } from '../tokenise.js';
import { wordSet } from '../words.js';
import type { Cursor } from './cursor.js';
import { parseDatePart } from './date-parts.js';
import { COMPARISON } from './precedence.js';
import { parseType } from './types.js';
import { parseOrderBy, parseWindow } from './window.js';

const CASTS = wordSet('cast try_cast safe_cast');
const LIST_FUNCTIONS = /(?:^|_)(?:transform|apply|filter|reduce)$/;
/** Words inside an argument list, as in `trim(both 'x' from y)`. */
const SEPARATORS = ['from', 'for', 'placing', 'using', 'in', 'limit', 'separator'];

function atLambda(cursor: Cursor, functionName: string): boolean {
  const { lambdas } = cursor.dialect.grammar;
  if (lambdas === 'none') return false;
  if (lambdas === 'list-functions' && !LIST_FUNCTIONS.test(functionName)) return false;
  if (cursor.at('(')) return cursor.atName(1) && cursor.peek(cursor.closing(0) + 1).key === '->';
  if (lambdas === 'list-functions' && cursor.peek(-1).key === '(') return false;
  return cursor.atName() && (cursor.peek(1).key === '->' || (cursor.atName(1) && cursor.peek(2).key === '->'));
}

function parseLambda(cursor: Cursor, functionName: string): Expr | undefined {
  const { start } = cursor;
  const types: Expr[] = [];
  const typedParam = (): NamePart => {
    const param = cursor.namePart();
    if (cursor.atName()) types.push(cursor.literal(parseType(cursor)));
    return param;
  };
  let params: NamePart[];
  if (cursor.dialect.grammar.keywords.includes('lambda') && cursor.atName(1) && cursor.take('lambda')) {
    params = cursor.list(() => cursor.namePart());
    cursor.expect(':');
  } else if (atLambda(cursor, functionName)) {
    params = cursor.oneOrList(typedParam);
    cursor.expect('->');
  } else return undefined;
  const body = cursor.call('#typed', [cursor.expression(), ...types], start);
  return { kind: 'lambda', params, body, start, end: cursor.end };
}

function parseValue(cursor: Cursor, functionName: string, index: number): Expr {
  const { start } = cursor;
  if (cursor.atName() && ['=>', ':='].includes(cursor.peek(1).key)) {
    const label = cursor.next().text.toLowerCase();
    cursor.next();
    return cursor.call(`#named ${label}`, [parseValue(cursor, '', index)], start);
  }
  if (cursor.dialect.grammar.keywords.includes('variadic') && cursor.take('variadic'))
    return cursor.call('#variadic', [cursor.expression()], start);
  if (cursor.atQuery()) return { kind: 'subquery', query: cursor.query(), exists: false, start, end: cursor.end };
  return (
    parseDatePart(cursor, functionName, index) ??
    parseLambda(cursor, functionName) ??
    cursor.expression(functionName === 'position' ? COMPARISON : undefined)
  );
}

function parseNullHandling(cursor: Cursor): Expr | undefined {
  if (cursor.take('ignore', 'nulls')) return cursor.literal('#ignore nulls');
  return cursor.take('respect', 'nulls') ? cursor.literal('#respect nulls') : undefined;
}

/** One of the clauses that may follow an argument. */
function parseArgumentClause(cursor: Cursor): Expr | undefined {
  const { start, position } = cursor;
  const separator = cursor.takeAny(...SEPARATORS);
  if (separator) return cursor.call(`#${separator}`, [cursor.expression()], start);
  if (cursor.take('as')) return cursor.literal(`#as ${cursor.next().text}`, start);
  if (cursor.take('having')) return cursor.call(`#having ${cursor.next().key}`, [cursor.expression()], start);
  if (cursor.take('on', 'overflow')) {
    while (!cursor.at(')')) cursor.next();
    return cursor.literal(cursor.textSince(position), start);
  }
  return parseOrderBy(cursor) ?? parseNullHandling(cursor);
}

function parseArguments(cursor: Cursor, functionName: string): Expr[] {
  const args: Expr[] = [];
  if (cursor.take('distinct')) args.push(cursor.literal('#distinct'));
  else if (!cursor.at('all', '(')) cursor.take('all');
  const side = functionName === 'trim' ? cursor.takeAny('both', 'leading', 'trailing') : undefined;
  if (side) args.push(cursor.literal(`#${side}`));
  let index = 0;
  cursor.listUntil(')', () => {
    if (!cursor.at('order', 'by') && !(side && cursor.at('from'))) args.push(parseValue(cursor, functionName, index++));
    for (let clause; (clause = parseArgumentClause(cursor));) args.push(clause);
  });
  return args;
}

/** One of the clauses between an aggregate's closing parenthesis and `over`. */
function parseCallClause(cursor: Cursor): Expr | undefined {
  const { start } = cursor;
  if (cursor.take('within', 'group'))
    return cursor.inParentheses(() => parseOrderBy(cursor) ?? cursor.fail('order by'));
  if (cursor.take('filter', '(')) {
    cursor.take('where');
    const condition = cursor.expression();
    cursor.expect(')');
    return cursor.call('#filter', [condition], start);
  }
  const fromEnd = cursor.at('from', 'first') || cursor.at('from', 'last');
  if (fromEnd && ['over', 'ignore', 'respect'].includes(cursor.peek(2).key)) {
    return cursor.literal(`#${cursor.next().key} ${cursor.next().key}`, start);
  }
  return parseNullHandling(cursor);
}

function parseCast(cursor: Cursor, name: string, start: number): Expr {
  const value = cursor.expression();
  cursor.expect('as');
  const args = [value, cursor.literal(parseType(cursor))];
  if (cursor.take('collate')) args.push(cursor.literal(cursor.next().text));
  if (cursor.take('format')) args.push(cursor.expression());
  cursor.expect(')');
  return cursor.call(name, args, start);
}

/** A call whose name has been taken, from its opening parenthesis. */
export function parseCall(cursor: Cursor, name: string, start: number): Expr {
  if (cursor.dialect.functions.unsupported.includes(name)) {
    throw new SqlSyntaxError(`${name.toUpperCase()}(…) is not supported.`, start);
  }
  cursor.expect('(');
  if (CASTS.has(name)) return parseCast(cursor, name, start);
  const args: Expr[] = [];
  if (cursor.dialect.functions.typeFirst.includes(name)) {
    args.push(cursor.literal(parseType(cursor)));
    cursor.expect(',');
  }
  args.push(...parseArguments(cursor, name));
  for (let clause; (clause = parseCallClause(cursor));) args.push(clause);
  const call = cursor.call(name, args, start);
  if (!cursor.at('over') || !(cursor.atName(1) || cursor.peek(1).key === '(')) return call;
  cursor.next();
  return { kind: 'over', call, window: parseWindow(cursor), start, end: cursor.end };
}
