/** The syntax tree of one query. Every token that can affect the result is in it, and each node knows its text. */
import type { NamePart } from './analysis.js';

export interface Span {
  readonly start: number;
  readonly end: number;
}

export const spanOf = ({ start, end }: Span): Span => ({ start, end });

export interface Name extends Span {
  readonly kind: 'name';
  readonly parts: readonly NamePart[];
}

/** A function or an operator. Other syntax is a call named with `#`: `count(distinct x)` is `count(#distinct, x)`. */
export interface Call extends Span {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly Expr[];
}

export interface Star extends Span {
  readonly kind: 'star';
  readonly qualifier: readonly NamePart[];
  /** The struct of `f(x).*`. */
  readonly of?: Expr;
  /** Trino's `t.* as (a, b)` names every column. */
  readonly names?: readonly NamePart[];
  readonly ilike?: string;
  /** The pattern of DuckDB's `columns('^fee_')`. */
  readonly regex?: string;
  readonly exclude: readonly Name[];
  readonly replace: readonly { readonly name: Name; readonly value: Expr }[];
  readonly rename: readonly { readonly name: Name; readonly to: NamePart }[];
}

export interface Window {
  /** The named window that this one extends. */
  readonly base?: NamePart;
  readonly clauses: readonly Expr[];
}

export type Expr =
  | Name
  | Call
  | Star
  | (Span & { readonly kind: 'literal'; readonly text: string })
  | (Span & { readonly kind: 'over'; readonly call: Expr; readonly window: Window })
  | (Span & { readonly kind: 'lambda'; readonly params: readonly NamePart[]; readonly body: Expr })
  | (Span & { readonly kind: 'subquery'; readonly query: QuerySyntax; readonly exists: boolean });

export interface SelectItem extends Span {
  readonly value: Expr;
  readonly alias?: NamePart;
}

export interface Alias {
  readonly name?: NamePart;
  readonly columns: readonly NamePart[];
}

export type JoinType = 'inner' | 'left' | 'right' | 'full' | 'semi' | 'anti' | 'asof' | 'positional';

export interface Join extends Span {
  readonly kind: 'join';
  readonly type: JoinType;
  readonly left: From;
  readonly right: From;
  readonly on: readonly Expr[];
  readonly using: readonly Name[] | 'natural';
}

export interface Pivot extends Span {
  readonly kind: 'pivot';
  readonly input: From;
  readonly aggregates: readonly SelectItem[];
  readonly key: Expr;
  /** A list, or the expression that finds the values at run time. */
  readonly values: readonly SelectItem[] | Expr;
  readonly otherwise?: Expr;
  /** The columns to keep. Without it, they are all that the pivot does not read. */
  readonly groupBy?: readonly Name[];
  readonly alias: Alias;
}

export interface Unpivot extends Span {
  readonly kind: 'unpivot';
  readonly input: From;
  readonly keepsNulls: boolean;
  readonly valueNames: readonly NamePart[];
  readonly keyName: NamePart;
  /** A star stands for one group for each of its columns. */
  readonly groups: readonly { readonly columns: readonly Name[]; readonly label?: string }[] | Star;
  readonly alias: Alias;
}

export interface TableFunction extends Span {
  readonly kind: 'function';
  readonly call: Expr;
  readonly alias: Alias;
  /** The column added by `with offset` or `with ordinality`. */
  readonly position?: NamePart;
}

export interface MatchRecognize extends Span {
  readonly kind: 'match';
  readonly input: From;
  readonly partitionBy: readonly Expr[];
  readonly orderBy: readonly Expr[];
  readonly measures: readonly (SelectItem & { readonly alias: NamePart })[];
  readonly allRows: boolean;
  /** The pattern and the clauses around it, which name no column. */
  readonly rules: string;
  readonly variables: readonly NamePart[];
  readonly definitions: readonly { readonly variable: NamePart; readonly condition: Expr }[];
  readonly alias: Alias;
}

export type From =
  | Join
  | MatchRecognize
  | Pivot
  | Unpivot
  | TableFunction
  | (Span & { readonly kind: 'table'; readonly name: Name; readonly alias: Alias })
  | (Span & { readonly kind: 'derived'; readonly query: QuerySyntax; readonly lateral: boolean; readonly alias: Alias })
  /** Sampling or time travel: some other set of the input's rows. */
  | (Span & { readonly kind: 'sampled'; readonly input: From; readonly how: string });

export interface Ordering extends Span {
  readonly orderBy: readonly Expr[];
  readonly limit: readonly Expr[];
}

export interface Select extends Span {
  readonly kind: 'select';
  readonly distinct?: Span & { readonly on: readonly Expr[] };
  /** `select as struct` and `select as value` give one value a row, which in FROM is a column for each field. */
  readonly as?: 'struct' | 'value';
  readonly items: readonly SelectItem[];
  readonly from?: From;
  readonly where?: Expr;
  /** WHERE holds a `(+)`, as a call of `#optional`. */
  readonly marksOuterJoin?: boolean;
  readonly connectBy?: Expr;
  readonly groupBy?: Span & { readonly keys: readonly Expr[] | 'all' };
  readonly having?: Expr;
  readonly qualify?: Expr;
  readonly windows: readonly { readonly name: NamePart; readonly window: Window }[];
  readonly ordering?: Ordering;
}

/** BY NAME or CORRESPONDING. */
export interface NameMatching {
  /** Which columns are kept: those of every side (which `strict` demands), of the first, or of any. */
  readonly mode: 'strict' | 'inner' | 'left' | 'full';
  readonly columns?: readonly Name[];
}

/** Its span is that of its first operator. */
export interface SetOperation extends Span {
  readonly kind: 'set';
  readonly operator: 'union' | 'intersect' | 'except';
  readonly all: boolean;
  readonly byName?: NameMatching;
  readonly branches: readonly QuerySyntax[];
}

export interface Cte {
  readonly name: NamePart;
  readonly columns: readonly NamePart[];
  readonly query: QuerySyntax;
  /** SEARCH, CYCLE and USING KEY, which steer a recursion by some of its columns and may add others. */
  readonly steering: readonly (Span & { readonly rule: Call; readonly adds: readonly NamePart[] })[];
}

export type QuerySyntax =
  | Select
  | SetOperation
  | (Span & { readonly kind: 'values'; readonly rows: readonly (readonly Expr[])[] })
  | { readonly kind: 'with'; readonly recursive: boolean; readonly ctes: readonly Cte[]; readonly body: QuerySyntax };

export const NO_ALIAS: Alias = { columns: [] };

export const bareStar = ({ start, end }: Span): Star => ({
  kind: 'star',
  qualifier: [],
  exclude: [],
  replace: [],
  rename: [],
  start,
  end,
});

export const unquoted = (text: string): NamePart => ({ text, quoted: false });

/** The select that names a query's columns. */
export function firstSelect(query: QuerySyntax | undefined): Select | undefined {
  if (query?.kind === 'with') return firstSelect(query.body);
  if (query?.kind === 'set') return firstSelect(query.branches[0]);
  return query?.kind === 'select' ? query : undefined;
}

/** `select * from …`, for syntax that is short for it. */
export function selectAll(from: From): Select {
  const { start, end } = from;
  const as = from.kind === 'derived' && firstSelect(from.query)?.as ? 'struct' : undefined;
  return { kind: 'select', as, items: [{ value: bareStar(from), start, end }], from, windows: [], start, end };
}
