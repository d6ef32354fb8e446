/** `days > 14 and days > 7` is `days > 14`: of a value's bounds on one side, only the tightest decides rows. */
import type { Value } from './symbols.js';

interface Bound {
  /** The value and the side. */
  readonly key: string;
  readonly tightness: number;
}

function boundOf({ call }: Value): Bound | undefined {
  const [low, high] = call?.name === '<' || call?.name === '<=' ? call.args : [];
  if (!low || !high) return undefined;
  // `> 7` lies between `>= 7` and `>= 8`, as the value need not be whole.
  const strictness = call?.name === '<' ? 0.5 : 0;
  if (low.integer !== undefined) return { key: `under ${high.id}`, tightness: strictness + low.integer };
  if (high.integer !== undefined) return { key: `over ${low.id}`, tightness: strictness - high.integer };
  return undefined;
}

export function withoutLooseBounds(filters: readonly Value[]): Value[] {
  const bounds = filters.map(boundOf);
  const tightest = new Map<string, number>();
  for (const { key, tightness } of bounds.filter((bound) => bound !== undefined))
    tightest.set(key, Math.max(tightness, tightest.get(key) ?? -Infinity));
  return filters.filter((_, index) => {
    const bound = bounds[index];
    return !bound || bound.tightness === tightest.get(bound.key);
  });
}
