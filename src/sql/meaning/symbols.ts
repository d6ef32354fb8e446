/** What a column holds, as a function of its relation's rows. Equal ids mean equal values. */
export interface Value {
  readonly id: string;
  /** The same on every row. */
  readonly constant?: boolean;
  /** Its outermost call, kept so that `a and b` can be taken apart after passing through a CTE. */
  readonly call?: { readonly name: string; readonly args: readonly Value[] };
  /** For open columns: the one with this key. */
  readonly member?: (key: string) => Value;
}

/** Every combination of a row from each atom that passes each filter. Order and nesting are not part of it. */
export interface Rows {
  readonly atoms: readonly string[];
  readonly filters: readonly string[];
}

export interface Relation {
  readonly rows: Rows;
  /** The sort order, where one was asked for: `limit` and `listagg` can show it. */
  readonly order?: string;
  readonly values: readonly Value[];
}

export const idsOf = (values: readonly Value[]): string[] => values.map(({ id }) => id);
export const asSet = (ids: readonly string[]): string[] => [...new Set(ids)].sort();
export const single = (atom: string): Rows => ({ atoms: [atom], filters: [] });

/**
 * Gives each distinct structure a short id. There is no hashing, so there are no collisions, and ids are
 * comparable only within one instance. With `formulasOnly`, rows are ignored: a value is then its formula alone,
 * which can describe a change but never prove that there is none.
 */
export class Symbols {
  private readonly ids = new Map<string, string>();
  private readonly rowIds = new WeakMap<Rows, string>();

  constructor(private readonly formulasOnly = false) {}

  id(tag: string, parts: readonly string[] = []): string {
    const key = `${parts.join()}|${tag}`;
    let id = this.ids.get(key);
    if (id === undefined) this.ids.set(key, (id = this.ids.size.toString(36)));
    return id;
  }

  /** The id of something that decides rows. */
  atom(tag: string, parts: readonly string[]): string {
    return this.formulasOnly ? '' : this.id(`atom ${tag}`, parts);
  }

  rows(rows: Rows): string {
    let id = this.rowIds.get(rows);
    if (id === undefined)
      this.rowIds.set(rows, (id = this.atom('rows', [...asSet(rows.atoms), '/', ...asSet(rows.filters)])));
    return id;
  }

  member(open: Value, key: string): Value {
    return open.member?.(key) ?? { id: this.id(`member ${key}`, [open.id]) };
  }

  /** `value` as seen from outside `atom`. An outer join can make even a constant null. */
  through(atom: string, value: Value, nullable = false): Value {
    if (this.formulasOnly || (value.constant && !nullable)) return value;
    return {
      id: this.id('through', [atom, value.id]),
      member: (key) => this.through(atom, this.member(value, key), nullable),
    };
  }

  /** The same relation as one atom, so that its parts cannot be confused with those of another. */
  seal(relation: Relation, atom: string): Relation {
    return {
      rows: single(atom),
      order: relation.order,
      values: relation.values.map((value) => this.through(atom, value)),
    };
  }

  /** One row for each distinct combination of `keys`. DISTINCT, UNION and GROUP BY all come to this. */
  groups(rows: Rows, keys: readonly Value[]): string {
    return this.atom('groups', [this.rows(rows), ...asSet(idsOf(keys.filter(({ constant }) => !constant)))]);
  }

  distinct(relation: Relation): Relation {
    return this.seal(relation, this.groups(relation.rows, relation.values));
  }
}
