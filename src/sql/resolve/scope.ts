import type { OpenColumns } from '../analysis.js';
import type { Output, Term } from '../plan.js';
import type { Window } from '../syntax.js';

/** The columns that a name may refer to. */
export class Columns {
  readonly open: readonly (Output & { readonly name: OpenColumns })[];
  private byName?: Map<string, Term[]>;

  /** A `shadowed` column is in `*`, but its name means an earlier one. */
  constructor(readonly all: readonly (Output & { readonly shadowed?: boolean })[]) {
    this.open = all.filter((column): column is Output & { name: OpenColumns } => typeof column.name !== 'string');
  }

  named(key: string): readonly Term[] {
    if (!this.byName) {
      this.byName = new Map();
      for (const { name, term, shadowed } of this.all) {
        if (typeof name === 'string' && !shadowed) this.byName.set(name, [...(this.byName.get(name) ?? []), term]);
      }
    }
    return this.byName.get(key) ?? [];
  }

  /** The open columns that may hold `key`, split by whether they are known to. */
  members(key: string, at: number): { readonly known: Term[]; readonly possible: Term[] } {
    const members = { known: [] as Term[], possible: [] as Term[] };
    for (const { name, term } of this.open) {
      if (name.absent.includes(key)) continue;
      members[name.known.includes(key) ? 'known' : 'possible'].push({ kind: 'member', of: term, name: key, at });
    }
    return members;
  }
}

/** One thing in FROM that a qualifier can name. */
export interface FromSource {
  /** The keys of its alias, or of its dotted name. */
  readonly path: readonly string[];
  /** The key of a table's or CTE's own name, which says more in a message than its alias. */
  readonly label?: string;
  readonly columns: Columns;
  readonly tables: readonly string[];
  /** Its alias stands for an array's element, which is its first column. */
  readonly isElement?: true;
  /** Its last column is that of `with offset`, which its alias does not cover. */
  readonly hasOffset?: true;
}

/** The columns that a source's alias stands for. */
export const rowOf = ({ columns, hasOffset }: FromSource): readonly Output[] =>
  hasOffset ? columns.all.slice(0, -1) : columns.all;

export const tablesOf = (holders: readonly Pick<FromSource, 'tables'>[]): string[] => [
  ...new Set(holders.flatMap(({ tables }) => tables)),
];

/** What a FROM clause, or a part of one, offers. `columns` is what `*` gives, with USING keys merged. */
export interface FromView {
  readonly sources: readonly FromSource[];
  readonly columns: Columns;
}

export const EMPTY_VIEW: FromView = { sources: [], columns: new Columns([]) };

/** A select item that can be read by name. */
export interface SelectAlias {
  readonly term: Term;
  readonly position: number;
  /** False for the `id` of `select o.id`. */
  readonly explicit: boolean;
  /** `amount / 100 as amount` proves that an input has the column, which then wins. */
  readonly readsOwnName: boolean;
}

export type ClauseName = 'from' | 'select' | 'where' | 'group' | 'having' | 'qualify' | 'order';

/** Where an expression stands. */
export interface NameScope {
  readonly view: FromView;
  readonly clause: ClauseName;
  readonly aliases: ReadonlyMap<string, readonly SelectAlias[]>;
  /** In the select list, only the aliases before this position count. */
  readonly position: number;
  readonly windows: ReadonlyMap<string, Window>;
  /** A lambda's parameters. */
  readonly params: ReadonlyMap<string, Term>;
  readonly outer?: NameScope;
  /** Consulted only when nothing nearer could hold the name: DuckDB's joins are lateral without saying so. */
  readonly lastResort?: boolean;
  readonly hierarchical?: boolean;
}

export function scopeOf(view: FromView, outer?: NameScope): NameScope {
  return { view, clause: 'from', aliases: new Map(), position: Infinity, windows: new Map(), params: new Map(), outer };
}

export function sourcesNamed(view: FromView, qualifier: readonly string[]): FromSource[] {
  return view.sources.filter(({ path }) => {
    const shared = Math.min(path.length, qualifier.length);
    return shared > 0 && qualifier.slice(-shared).every((key, i) => key === path[path.length - shared + i]);
  });
}

/** The sources that `qualifier` names, in the nearest scope that has any. */
export function findSources(scope: NameScope | undefined, qualifier: readonly string[]): FromSource[] {
  if (!scope) return [];
  const sources = sourcesNamed(scope.view, qualifier);
  return sources.length > 0 ? sources : findSources(scope.outer, qualifier);
}

/** One term for a name that may be any of several. */
export function choose(likely: readonly Term[], unlikely: readonly Term[] = []): Term | undefined {
  const options = [...likely, ...unlikely];
  return options.length > 1 ? { kind: 'choice', options, likely: likely.length || options.length } : options[0];
}
