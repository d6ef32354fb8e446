import type { NamePart } from '../analysis.js';
import { type From, type MatchRecognize, unquoted } from '../syntax.js';
import { parseAlias, parseItem } from './alias.js';
import type { Cursor } from './cursor.js';
import { parseSortKeys } from './window.js';

function parseMeasure(cursor: Cursor): MatchRecognize['measures'][number] {
  const item = parseItem(cursor);
  return { ...item, alias: item.alias ?? cursor.fail('a name for the measure') };
}

/** Whether every row of a match comes out. */
function parseRowsPerMatch(cursor: Cursor): boolean {
  const all = cursor.take('all', 'rows');
  if (all || cursor.take('one', 'row')) cursor.expect('per', 'match');
  return all;
}

/** From after ROWS PER MATCH to DEFINE. Returns the names from the pattern on, which are its variables. */
function takeRules(cursor: Cursor): NamePart[] {
  while (!cursor.at('pattern', '(')) {
    if (!cursor.atName()) cursor.fail('pattern');
    cursor.next();
  }
  cursor.next();
  const { position } = cursor;
  cursor.skipParentheses();
  if (cursor.take('subset')) {
    cursor.list(() => {
      cursor.namePart();
      cursor.expect('=');
      cursor.skipParentheses();
    });
  }
  const tokens = Array.from({ length: cursor.position - position }, (_, back) => cursor.peek(-back - 1));
  return tokens.flatMap(({ kind, text }) => {
    // The anchor of `a$` is part of its word.
    if (kind === 'word') return [unquoted(text.replace(/\$$/, ''))];
    return kind === 'quoted' ? [{ text, quoted: true }] : [];
  });
}

function parseDefinition(cursor: Cursor): MatchRecognize['definitions'][number] {
  const variable = cursor.namePart();
  cursor.expect('as');
  return { variable, condition: cursor.expression() };
}

export function parseMatchRecognize(cursor: Cursor, input: From, start: number): MatchRecognize {
  const clauses = cursor.within('pattern', () =>
    cursor.inParentheses(() => {
      const partitionBy = cursor.take('partition', 'by') ? cursor.list(() => cursor.expression()) : [];
      const orderBy = cursor.take('order', 'by') ? parseSortKeys(cursor) : [];
      const measures = cursor.take('measures') ? cursor.list(() => parseMeasure(cursor)) : [];
      const allRows = parseRowsPerMatch(cursor);
      const { position } = cursor;
      const variables = takeRules(cursor);
      const pattern = cursor.textSince(position);
      const definitions = cursor.take('define') ? cursor.list(() => parseDefinition(cursor)) : [];
      const options = cursor.take('options') ? cursor.skipParentheses() : '';
      return { partitionBy, orderBy, measures, allRows, rules: pattern + options, variables, definitions };
    }),
  );
  return { kind: 'match', input, ...clauses, start, end: cursor.end, alias: parseAlias(cursor) };
}
