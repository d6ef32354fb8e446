import { bareStar, type Expr, type Select, type SelectItem } from '../syntax.js';
import { parseItem } from './alias.js';
import type { Cursor } from './cursor.js';
import { parseFrom } from './from.js';
import { parseWindow } from './window.js';

/** The items of a list that may end in a comma. */
function parseClauseList<T>(cursor: Cursor, item: () => T): T[] {
  const items = [item()];
  while (cursor.take(',') && !cursor.atListEnd()) items.push(item());
  return items;
}

function parseSelectItem(cursor: Cursor): SelectItem {
  if (cursor.at(',')) cursor.fail('a column', true);
  if (cursor.dialect.grammar.prefixAliases && cursor.atName() && cursor.peek(1).key === ':') {
    const { start } = cursor;
    const alias = cursor.namePart();
    cursor.next();
    return { alias, value: cursor.expression(), start, end: cursor.end };
  }
  const item = parseItem(cursor);
  const afterAlias = item.alias && cursor.peek(-2).key === 'as';
  if (afterAlias && cursor.atName() && !cursor.atFollower() && !cursor.at('exclude')) cursor.fail('a comma', true);
  return item;
}

function parseGroupKey(cursor: Cursor): Expr {
  const { start } = cursor;
  if (!cursor.take('grouping', 'sets')) return cursor.expression();
  return cursor.call(
    'grouping sets',
    cursor.inParentheses(() => cursor.list(() => parseGroupKey(cursor))),
    start,
  );
}

function parseGroupBy(cursor: Cursor): Select['groupBy'] {
  const { start } = cursor;
  if (!cursor.take('group', 'by')) return undefined;
  if (cursor.take('all')) return { keys: 'all', start, end: cursor.end };
  const keys = parseClauseList(cursor, () => parseGroupKey(cursor));
  if (!cursor.take('with', 'rollup') && !cursor.take('with', 'cube')) return { keys, start, end: cursor.end };
  return { keys: [cursor.call(cursor.peek(-1).key, keys, start)], start, end: cursor.end };
}

function parseConnectBy(cursor: Cursor): Expr | undefined {
  const { start } = cursor;
  const clauses: Expr[] = [];
  while (cursor.take('start', 'with') || cursor.take('connect', 'by')) {
    clauses.push(
      cursor.call(
        `#${cursor.peek(-2).key}`,
        cursor.list(() => cursor.expression()),
        start,
      ),
    );
  }
  return clauses.length > 0 ? cursor.call('#hierarchy', clauses, start) : undefined;
}

function parseWindows(cursor: Cursor): Select['windows'] {
  if (!cursor.take('window')) return [];
  return cursor.list(() => {
    const name = cursor.namePart();
    cursor.expect('as');
    return { name, window: parseWindow(cursor) };
  });
}

type Projection = Pick<Select, 'distinct' | 'items' | 'ordering'>;

function parseProjection(cursor: Cursor): Projection {
  const { start } = cursor;
  let distinct: Select['distinct'];
  let ordering: Select['ordering'];
  const takeTop = (): void => {
    if (!cursor.at('top') || cursor.peek(1).kind !== 'number') return;
    cursor.next();
    ordering = { orderBy: [], limit: [cursor.literal(cursor.next().text)], start, end: cursor.end };
  };
  takeTop();
  if (cursor.take('distinct')) {
    const on = cursor.take('on') ? cursor.oneOrList(() => cursor.expression()) : [];
    distinct = { on, start, end: cursor.end };
  } else cursor.take('all');
  takeTop();

  const asStruct = cursor.take('as', 'struct');
  const items = parseClauseList(cursor, () => parseSelectItem(cursor));
  if (!asStruct) return { distinct, items, ordering };
  const fields = items.flatMap(({ value, alias }) => [value, cursor.literal(`#as ${alias?.text ?? ''}`)]);
  return { distinct, ordering, items: [{ value: cursor.call('struct', fields, start), start, end: cursor.end }] };
}

export function parseSelect(cursor: Cursor): Select {
  const { start } = cursor;
  // DuckDB lets `from` come first, and stand alone.
  const leadingFrom = cursor.take('from') ? parseFrom(cursor) : undefined;
  if (!leadingFrom && !cursor.at('select')) cursor.fail('select');
  const projection: Projection = cursor.take('select')
    ? parseProjection(cursor)
    : { items: [{ value: bareStar({ start, end: start }), start, end: start }] };
  const from = leadingFrom ?? (cursor.take('from') ? parseFrom(cursor) : undefined);
  const earlyConnectBy = parseConnectBy(cursor);
  const where = cursor.take('where') ? cursor.operand() : undefined;
  const connectBy = earlyConnectBy ?? parseConnectBy(cursor);
  const groupBy = parseGroupBy(cursor);
  const having = cursor.take('having') ? cursor.operand() : undefined;
  const earlyWindows = parseWindows(cursor);
  const qualify = cursor.take('qualify') ? cursor.operand() : undefined;
  const windows = [...earlyWindows, ...parseWindows(cursor)];
  return {
    kind: 'select',
    ...projection,
    from,
    where,
    connectBy,
    groupBy,
    having,
    qualify,
    windows,
    start,
    end: cursor.end,
  };
}
