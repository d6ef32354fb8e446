import {
  columnOf,
  type DialectName,
  displayName,
  idsOf,
  type Meaning,
  type OpenColumns,
  openValues,
  type Shape,
  type Symbols,
} from '../sql/index.js';
import type { ModelEffect } from './impact.js';

export interface Difference extends Pick<ModelEffect, 'rows' | 'values' | 'added' | 'removed' | 'renamed'> {
  /** Columns that we cannot list may have gone. */
  readonly unlistedMayGo: boolean;
}

export const NO_DIFFERENCE: Difference = {
  rows: false,
  values: [],
  added: [],
  removed: [],
  renamed: [],
  unlistedMayGo: false,
};

/** Stands for the columns that cannot be listed. */
export const UNLISTED = '*';
/** No real column has this key, so it is untouched by `* exclude`. */
const ANY_OPEN_COLUMN = '\0';

const openOf = (shape: Shape): OpenColumns[] => shape.filter((name) => typeof name !== 'string');
const namedKeys = (shape: Shape): string[] => shape.filter((name) => typeof name === 'string');

/** Whether columns that all had names are now among a struct's fields, which cannot be listed: they may all be there. */
export const isLeftToStruct = (before: Shape, after: Shape): boolean =>
  openOf(before).length === 0 && openOf(after).some(({ ofStruct }) => ofStruct);

/** Whether a reader could tell the two apart in any way, by position or sort order included. */
export function indistinguishable(symbols: Symbols, before: Meaning, after: Meaning): boolean {
  const outline = ({ rows, order, shape, values }: Meaning): string =>
    JSON.stringify([
      symbols.rows(rows),
      order,
      idsOf(values),
      shape.map((name) => (typeof name === 'string' ? name : name.absent)),
    ]);
  return outline(before) === outline(after);
}

export function difference(symbols: Symbols, dialect: DialectName, before: Meaning, after: Meaning): Difference {
  const [openBefore, openAfter] = [openOf(before.shape), openOf(after.shape)];
  const keys = new Set([
    ...namedKeys(after.shape),
    ...namedKeys(before.shape),
    ...[...openBefore, ...openAfter].flatMap(({ known, absent }) => [...known, ...absent]),
  ]);
  const [added, removed] = [new Map<string, string>(), new Map<string, string>()];
  const values: string[] = [];
  const leftToStruct = isLeftToStruct(before.shape, after.shape);
  for (const key of keys) {
    const [was, is] = [columnOf(symbols, before, key), columnOf(symbols, after, key)];
    if (was?.id === is?.id) continue;
    const name = displayName(key, dialect);
    // Beside a star, a name that is new was not among the open columns: it would now be there twice.
    const isThere = (shape: Shape, other: Shape): boolean =>
      shape.includes(key) ||
      !other.includes(key) ||
      openOf(shape).some(({ known }) => known.includes(key)) ||
      openOf(other).some(({ absent }) => absent.includes(key));
    if (is && !(was && (openAfter.length === 0 || isThere(before.shape, after.shape)))) added.set(name, is.id);
    else if (was && !(is && (leftToStruct || isThere(after.shape, before.shape)))) removed.set(name, was.id);
    else values.push(name);
  }

  const unlisted = (meaning: Meaning): string[] =>
    openValues(meaning).map((open) => symbols.member(open, ANY_OPEN_COLUMN).id);
  const [unlistedBefore, unlistedAfter] = [unlisted(before), unlisted(after)];
  const gone = unlistedBefore.some((id) => !unlistedAfter.includes(id));
  const come = unlistedAfter.some((id) => !unlistedBefore.includes(id));
  if (gone && come) values.push(UNLISTED);
  else if (come) added.set(UNLISTED, '');

  const unclaimed = new Map(added);
  const renamed = [...removed].flatMap(([from, id]) => {
    const to = [...unclaimed].find(([, candidate]) => candidate === id)?.[0];
    return to !== undefined && unclaimed.delete(to) ? [{ from, to }] : [];
  });
  const rows = symbols.rows(before.rows) !== symbols.rows(after.rows);
  return {
    rows,
    values,
    added: [...added.keys()],
    removed: [...removed.keys()],
    renamed,
    unlistedMayGo: gone && !come,
  };
}
