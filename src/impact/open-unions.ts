/** A union of stars cannot be counted, but the base's having built shows how its sides' widths compare. */
import { type Asset, isBuilt, lineAt, type Problem, queriesOf, relationOf } from '../estate/index.js';
import { type OpenUnion, openUnions } from '../sql/index.js';
import { isSound, plansOf, rootOf } from './open-tables.js';
import type { Revision } from './revision.js';

interface Width {
  /** The tables whose widths add up to it, with `extra`. */
  readonly tables: readonly string[];
  readonly extra: number;
  /** With several stars, an excluded name cannot be counted against one. */
  readonly exact: boolean;
}

function widthsOf(revision: Revision, { branches }: OpenUnion): Width[] {
  const widths = branches.map(({ open, extra }): Width => {
    const roots = open.map((origin) => rootOf(revision, origin));
    return {
      tables: roots.map((root) => (root ? relationOf(root) : '')).sort(),
      extra,
      exact: roots.length < 2 && roots.every((root) => root && !isBuilt(root)),
    };
  });
  return [...new Map(widths.map((width) => [JSON.stringify(width), width])).values()];
}

const pairOf = (left: Width, right: Width): string => JSON.stringify([left.tables, right.tables]);

/** For two lists of tables, the differences in `extra` at which the base had them side by side. */
function balances(base: Revision, before: Asset | undefined): Map<string, number[]> {
  const found = new Map<string, number[]>();
  for (const union of plansOf(before).flatMap(openUnions)) {
    const widths = widthsOf(base, union);
    for (const left of widths) {
      for (const right of widths) {
        const pair = pairOf(left, right);
        found.set(pair, [...(found.get(pair) ?? []), left.extra - right.extra]);
      }
    }
  }
  return found;
}

export function unbalancedUnions(before: Asset | undefined, after: Asset, base: Revision, head: Revision): Problem[] {
  const unions = queriesOf(after).flatMap(({ plan, lines }) =>
    (plan === undefined ? [] : openUnions(plan)).map((union) => ({ ...union, line: lineAt(lines, union.offset) })),
  );
  if (unions.length === 0) return [];
  const known = balances(base, before);
  const judge = (left: Width, right: Width): Problem['severity'] | undefined => {
    const sameTables = String(left.tables) === String(right.tables);
    const earlier = known.get(pairOf(left, right)) ?? [];
    if ([...earlier, ...(sameTables ? [0] : [])].includes(left.extra - right.extra)) return undefined;
    const proven = sameTables || (earlier.length > 0 && before !== undefined && isSound(before));
    if (proven && left.exact && right.exact) return 'fault';
    // A new model is taken at its word about columns that cannot be listed.
    return before && 'gap';
  };
  return unions.flatMap((union): Problem[] => {
    const widths = widthsOf(head, union);
    const verdicts = widths.flatMap((left, index) => widths.slice(index + 1).map((right) => judge(left, right)));
    const place = { file: after.location.file, line: union.line };
    if (verdicts.includes('fault')) {
      const message = `The sides of a ${union.operator} have different numbers of columns, whatever their stars stand for.`;
      const fix = 'Select the same columns on every side.';
      return [{ ...place, severity: 'fault', code: 'unbalanced-union', message, fix }];
    }
    if (!verdicts.includes('gap')) return [];
    const message = `The sides of a ${union.operator} may no longer line up, as one selects * from a table whose columns are not known.`;
    const fix = 'List the columns on every side, or pass a dbt catalog.json.';
    return [{ ...place, severity: 'gap', code: 'open-columns', message, fix }];
  });
}
