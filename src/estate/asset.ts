import type { Shape } from '../sql/index.js';

/** A place in the repository. `file` is relative to its root, with forward slashes; `line` counts from 1. */
export interface Location {
  readonly file: string;
  readonly line: number;
}

/** `parsed` from SQL, `observed` in runs, `declared` in YAML, or `inferred` from names. */
export type Evidence = 'parsed' | 'observed' | 'declared' | 'inferred';

export interface ColumnRef {
  readonly asset: string;
  readonly column: string;
}

/** A parent's column, and where this asset reads it. */
export interface ColumnEdge extends ColumnRef, Location {
  readonly evidence: Evidence;
}

export interface Column {
  readonly name: string;
  /** The line of the asset's file that computes it. */
  readonly line?: number;
  readonly type?: string;
  readonly sources: readonly ColumnEdge[];
}

export interface Problem extends Location {
  /** `fault`: it cannot be built. `gap`: it may well build, but we could not analyse all of it. */
  readonly severity: 'fault' | 'gap';
  /** Such as `missing-column`, `missing-ref`, `invalid-jinja`, `needs-data` or `missing-package`. */
  readonly code: string;
  /** One plain sentence with no line number in it, so that it is the same when only the layout moves. */
  readonly message: string;
  readonly fix?: string;
  /** The column at fault, and the assets in which it was sought. */
  readonly column?: string;
  readonly assets?: readonly string[];
}

export interface Query {
  readonly sql: string;
  /** Flat pairs of an offset in `sql` and the line of the asset's file that wrote it, by ascending offset. */
  readonly lines: readonly number[];
  /** `QueryAnalysis.plan`; absent when the SQL could not be parsed. */
  readonly plan?: string;
}

export interface SeedContent {
  readonly rowCount: number;
  /** Digest of the header and the sorted rows. */
  readonly unordered: string;
  /** Digest of each column's cells in file order, with its configured type; in the order of `shape`. */
  readonly columns: readonly string[];
}

/** What decides an asset's contents. */
export type Definition =
  /** `incremental` is the `is_incremental()` branch, where its text differs. `{{ this }}` is the asset's own id. */
  | { readonly kind: 'query'; readonly full: Query; readonly incremental?: Query }
  | { readonly kind: 'seed'; readonly content: SeedContent }
  /** A source, or a table that is only named in SQL. */
  | { readonly kind: 'external' }
  /** A Python model, or a template that did not render. */
  | { readonly kind: 'opaque' };

/** The settings that decide how a query becomes a table. Keys and columns are SQL expressions as written. */
export interface Build {
  readonly materialized: string;
  readonly incrementalStrategy?: string;
  readonly uniqueKey: readonly string[];
  readonly onSchemaChange?: string;
  /** False when the model refuses `--full-refresh`. */
  readonly fullRefresh?: boolean;
  readonly preHooks: readonly string[];
  readonly postHooks: readonly string[];
  /** Digest of the macros and vars that its hooks and materialisation could use. */
  readonly machinery: string;
  /** A snapshot's `updated_at`, `check_cols` (`['*']` for all) and the columns that dbt adds to it. */
  readonly snapshot?: {
    readonly strategy: string;
    readonly compared: readonly string[];
    readonly metaColumns: readonly string[];
  };
  /** Other config that changes what is stored, such as `merge_update_columns`, `incremental_predicates`, `event_time` or `sql_header`, as JSON text. */
  readonly dataConfig: Readonly<Record<string, string>>;
  /** Config that changes how it runs, but not its data, such as `cluster_by`, as JSON text. */
  readonly runConfig?: Readonly<Record<string, string>>;
  /** The columns of an enforced contract, in its order. `checks` are the constraints that rows must meet. */
  readonly contract?: readonly { readonly name: string; readonly type?: string; readonly checks: readonly string[] }[];
}

/** Who dbt lets read a relation. */
export interface Access {
  /** As in `select to reporter`. */
  readonly grants: readonly string[];
  /** Whether `grants` is set, so that dbt revokes whatever it does not list. */
  readonly managed: boolean;
  /** `copy_grants`. */
  readonly copied: boolean;
}

/** Code that these settings do not run, but another target, environment, flag, var or date might. */
export interface Untaken extends Location {
  /** Begins a sentence, as `A Jinja branch` does. */
  readonly what: string;
  readonly digest: string;
}

export interface Asset {
  /** dbt's `unique_id`, or `table.<relation>` for a table that dbt does not know. */
  readonly id: string;
  readonly kind: 'model' | 'seed' | 'snapshot' | 'source' | 'table';
  /** As people say it: `orders`, `orders.v2`, `raw.orders` for a source. */
  readonly name: string;
  /** The dbt package that defines it, and the folder of the project that builds it (`.` at the root). */
  readonly package?: string;
  readonly project?: string;
  /** dbt's fully qualified name, by which it selects nodes. */
  readonly fqn?: readonly string[];
  /** `database.schema.name`, without quotes. An ephemeral model has the name it would take. */
  readonly relation: string;
  /** Present where quotes make it another relation than `relation` would name, as `"orders"` is in Snowflake. */
  readonly quotedRelation?: string;
  /** Where it is defined; for a `table`, where it is first named. */
  readonly location: Location;
  /** `failed`: no lineage at all. `partial`: lineage with problems. */
  readonly status: 'complete' | 'partial' | 'failed';
  readonly problems: readonly Problem[];
  /** dbt's `depends_on.nodes`. */
  readonly parents: readonly string[];
  /** Every other asset that either branch of its SQL names, such as a hard-coded table. */
  readonly namedTables: readonly string[];
  /** What a reader can select. A snapshot's includes the columns that dbt adds. */
  readonly shape: Shape;
  readonly columns: readonly Column[];
  /** The assets whose unlisted columns pass through a star. */
  readonly openParents: readonly string[];
  readonly rowSources: readonly ColumnEdge[];
  readonly definition: Definition;
  readonly build?: Build;
  readonly access?: Access;
  readonly untaken?: readonly Untaken[];
  /** Digest of all that the asset itself is made from: its file, and the macros, vars and config that it uses. */
  readonly codeDigest: string;
  /** From `meta.owner` and the asset's group. */
  readonly owners: readonly string[];
}
