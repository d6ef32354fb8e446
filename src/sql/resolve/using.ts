import { call, literal, type Output, type Term } from '../plan.js';
import type { Join } from '../syntax.js';
import { findColumn, missingColumn, noteLookup } from './names.js';
import type { Resolver } from './resolver.js';
import { choose, Columns, type FromSource, type FromView } from './scope.js';
import { without } from './star.js';
import { rowArguments } from './structs.js';

function keyColumn(resolver: Resolver, side: FromView, key: string, at: number): Term {
  noteLookup(resolver, side.columns, { key, at, strict: false });
  // Snowflake takes the first where an earlier `on` join left two.
  const named = side.columns.named(key);
  const column = named.length > 1 ? choose(named) : findColumn(resolver, side.columns, key, at, side.sources);
  return column ?? missingColumn(resolver, key, at, side.sources);
}

/** The conditions that USING or NATURAL stand for, and the join's columns with each key merged into one. */
export function mergeKeys(
  resolver: Resolver,
  join: Join,
  left: FromView,
  right: FromView,
): { conditions: Term[]; columns: readonly Output[]; sources: readonly FromSource[] } {
  const shadows = resolver.dialect.semantics.usingTakesFirst && join.using.length > 0;
  const seen = new Set<Output['name']>();
  const both = [...left.columns.all, ...right.columns.all].map((column) =>
    shadows && seen.size === seen.add(column.name).size ? { ...column, shadowed: true } : column,
  );
  const keys =
    join.using === 'natural'
      ? left.columns.all.flatMap(({ name }) =>
          typeof name === 'string' && right.columns.named(name).length > 0 ? [name] : [],
        )
      : join.using.flatMap(({ parts }) => parts.slice(-1).map((part) => resolver.key(part)));

  const conditions: Term[] = [];
  // With open columns we cannot tell which names are shared, so every column may be a key.
  if (join.using === 'natural' && left.columns.open.length + right.columns.open.length > 0) {
    conditions.push(
      call('#natural', [...rowArguments(left.columns.all), literal('#and'), ...rowArguments(right.columns.all)]),
    );
  }
  const merged = [...new Set(keys)].map((name) => {
    const [ours, theirs] = [keyColumn(resolver, left, name, join.start), keyColumn(resolver, right, name, join.start)];
    conditions.push(call('=', [ours, theirs]));
    return {
      name,
      term: join.type === 'full' ? call('coalesce', [ours, theirs]) : join.type === 'right' ? theirs : ours,
    };
  });
  const hidden = resolver.dialect.semantics.usingHidesKeys ? keys : [];
  const sources = [...left.sources, ...right.sources].map((source) =>
    hidden.length > 0 ? { ...source, columns: new Columns(hidden.reduce(without, source.columns.all)) } : source,
  );
  if (!resolver.dialect.semantics.usingKeepsOrder)
    return { conditions, sources, columns: [...merged, ...keys.reduce(without, both)] };

  const placed = merged.filter(({ name }) => left.columns.named(name).length > 0);
  const unplaced = merged.filter((key) => !placed.includes(key));
  const ours = left.columns.all.map((column) => placed.find(({ name }) => name === column.name) ?? column);
  const rest = unplaced.map(({ name }) => name).reduce(without, ours);
  return { conditions, sources, columns: [...unplaced, ...rest, ...keys.reduce(without, right.columns.all)] };
}
