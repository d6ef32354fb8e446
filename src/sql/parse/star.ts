import type { NamePart } from '../analysis.js';
import type { Star } from '../syntax.js';
import type { Cursor } from './cursor.js';

/** What follows a `*` that has just been taken. */
export function parseStar(cursor: Cursor, qualifier: readonly NamePart[], start: number): Star {
  const ilike = cursor.take('ilike') ? cursor.next().text.slice(1, -1) : undefined;
  // `* except (select …)` is a set operation.
  const excludes = cursor.take('exclude') || (cursor.at('except', '(') && !cursor.atQuery(2) && cursor.take('except'));
  const exclude = excludes ? cursor.oneOrList(() => cursor.name()) : [];
  const replace = !cursor.take('replace')
    ? []
    : cursor.oneOrList(() => {
        const value = cursor.expression();
        cursor.take('as');
        return { value, name: cursor.name() };
      });
  const rename = !cursor.take('rename')
    ? []
    : cursor.oneOrList(() => {
        const name = cursor.name();
        cursor.take('as');
        return { name, to: cursor.namePart() };
      });
  return { kind: 'star', qualifier, ilike, exclude, replace, rename, start, end: cursor.end };
}
