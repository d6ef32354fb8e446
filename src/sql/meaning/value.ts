import type { FieldPath } from '../structs/calls.js';

/** What a column holds, as a function of its relation's rows. Equal ids mean equal values. */
export interface Value {
  readonly id: string;
  /** The same on every row. */
  readonly constant?: boolean;
  /** For a literal. */
  readonly text?: string;
  /** For a whole number small enough that every warehouse gives it one type. */
  readonly integer?: number;
  /** Its outermost call, kept so that `a and b` can be taken apart after passing through a CTE. */
  readonly call?: { readonly name: string; readonly args: readonly Value[] };
  /** For a call that depends on its arguments alone: how many calls it holds, and how to make another like it. */
  readonly pure?: { readonly size: number; readonly maker: { call(name: string, args: readonly Value[]): Value } };
  /** For open columns: the one with this key. */
  readonly member?: (key: string) => Value;
  /** For a struct, or an array of them: the same value with only the fields on one path. */
  readonly prune?: Pruner;
  /** For a column that an outer join may fill with null: the column itself. */
  readonly padded?: { readonly by: Padding; readonly value: Value };
}

/** A side of an outer join, which is all nulls where it has no match. */
export interface Padding {
  /** The join's atom. */
  readonly atom: string;
  /** Tells the sides of a full join apart. */
  readonly label: string;
  /** What stands for the atom on the rows where this side is present. ASOF and positional joins have none. */
  readonly matched?: Rows;
  /** On those rows a full join is a left join, and this is its other side. */
  readonly opposite?: Padding;
}

/** Every combination of a row from each atom that passes each filter. Order and nesting are not part of it. */
export interface Rows {
  readonly atoms: readonly string[];
  readonly filters: readonly Value[];
}

export interface Pruned {
  readonly value: Value;
  /** The fields that were there. Structs that stand in for each other are pruned only if this is the same. */
  readonly layout: string;
}

export type Pruner = (path: FieldPath) => Pruned | undefined;
