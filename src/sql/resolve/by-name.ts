/** The columns of a set operation under BY NAME or CORRESPONDING. */
import type { OpenColumns, Shape } from '../analysis.js';
import { type ColumnPick, itemAt, type SetNode } from '../plan.js';
import type { NameMatching, SetOperation } from '../syntax.js';
import type { ResolvedRelation, Resolver } from './resolver.js';
import { tablesOf } from './scope.js';

const openOf = (shape: Shape): OpenColumns[] => shape.filter((name) => typeof name !== 'string');
const namedIn = (shape: Shape): string[] => shape.filter((name) => typeof name === 'string');
const has = (shape: Shape, key: string): boolean =>
  shape.includes(key) || openOf(shape).some(({ known }) => known.includes(key));
const lacks = (shape: Shape, key: string): boolean =>
  !shape.includes(key) && openOf(shape).every(({ absent }) => absent.includes(key));

function ofAnySide(shapes: readonly Shape[]): Shape {
  const open = openOf(shapes.flat());
  const named = [...new Set(namedIn(shapes.flat()))];
  const known = [...new Set(open.flatMap((each) => each.known))].filter((name) => !named.includes(name));
  return open.length > 0 ? [...named, { known, absent: [] }] : named;
}

/** Those that an open side may or may not have become one open entry. */
function ofEverySide([first = [], ...others]: readonly Shape[]): Shape {
  const isSure = (key: string): boolean => others.every((shape) => has(shape, key));
  const kept = first.filter((name) => typeof name !== 'string' || !others.some((shape) => lacks(shape, name)));
  const isSureName = (name: Shape[number]): boolean => typeof name === 'string' && isSure(name);
  const unsure = kept.findIndex((name) => !isSureName(name));
  if (unsure < 0) return kept;
  const known = openOf(first).flatMap((open) => open.known.filter(isSure));
  const absent = namedIn([first, ...others].flat()).filter((key) =>
    [first, ...others].some((shape) => lacks(shape, key)),
  );
  return kept.filter(isSureName).toSpliced(unsure, 0, { known, absent: [...new Set(absent)] });
}

function shapeOf(mode: NameMatching['mode'], shapes: readonly Shape[]): Shape {
  const first = itemAt(shapes, 0);
  if (mode === 'inner') return ofEverySide(shapes);
  return mode === 'left' || (mode === 'strict' && openOf(first).length === 0) ? first : ofAnySide(shapes);
}

/** The columns of `branch` that may land in the output `name`. */
function pick(branch: Shape, name: Shape[number], named: ReadonlySet<string>): ColumnPick {
  if (typeof name === 'string' && branch.includes(name)) return branch.indexOf(name);
  const mayLand = (own: Shape[number]): boolean => {
    if (typeof name === 'string') return typeof own !== 'string' && !own.absent.includes(name);
    return typeof own !== 'string' || !(named.has(own) || name.absent.includes(own));
  };
  return branch.flatMap((own, index) => (mayLand(own) ? [index] : []));
}

/** Reports what the warehouse refuses whatever the open columns hold. */
function check(
  resolver: Resolver,
  { operator, start: offset }: SetOperation,
  { mode }: NameMatching,
  branches: readonly ResolvedRelation[],
  listed: readonly string[] | undefined,
): void {
  const names = [...new Set(namedIn(branches.flatMap(({ shape }) => shape)))];
  const needed = listed ?? (mode === 'strict' ? names : []);
  for (const key of needed) {
    const lacking = (mode === 'left' ? branches.slice(0, 1) : branches).filter(({ shape }) => lacks(shape, key));
    if (lacking.length < (mode === 'full' ? branches.length : 1)) continue;
    const column = resolver.display(key);
    const message = `Column \`${column}\` is missing from a side of a ${operator} that matches columns by name.`;
    resolver.fault({ code: 'missing-column', message, offset, column, tables: tablesOf(lacking) });
  }
  const extra = mode === 'strict' && listed ? names.find((key) => !listed.includes(key)) : undefined;
  if (extra === undefined) return;
  const message = `Column \`${resolver.display(extra)}\` is not among those that a strict ${operator} lists.`;
  resolver.fault({ code: 'unbalanced-union', message, offset });
}

export function alignByName(
  resolver: Resolver,
  operation: SetOperation,
  matching: NameMatching,
  branches: readonly ResolvedRelation[],
): [Shape, SetNode['picks']] {
  const shapes = branches.map(({ shape }) => shape);
  const listed = matching.columns?.flatMap(({ parts }) => parts.slice(-1).map((part) => resolver.key(part)));
  check(resolver, operation, matching, branches, listed);
  const shape = listed ?? shapeOf(matching.mode, shapes);
  if (shape.length === 0) {
    const message = `The sides of a ${operation.operator} have no column name in common.`;
    resolver.fault({ code: 'unbalanced-union', message, offset: operation.start });
  }
  const named = new Set(namedIn(shape));
  return [shape, shape.map((name) => shapes.map((branch) => pick(branch, name, named)))];
}
