import type { Evidence, Location, Problem } from './asset.js';

/** Something that reads assets and builds none. */
export interface Consumer {
  readonly id: string;
  readonly kind: 'exposure' | 'test' | 'metric' | 'semantic-model' | 'saved-query' | 'analysis';
  /** An exposure's type (`dashboard`, `notebook`, …) or a generic test's name (`unique`, …). */
  readonly type?: string;
  readonly name: string;
  readonly location: Location;
  readonly evidence: Evidence;
  /** `columns` (display names) is absent when we do not know which it reads: then it may read any. */
  readonly reads: readonly { readonly asset: string; readonly columns?: readonly string[] }[];
  /** Digests of what it computes, by name: a metric's formula, or each dimension's SQL. */
  readonly definitions?: Readonly<Record<string, string>>;
  /** A generic test whose severity is `warn`. */
  readonly warns?: true;
  /** For a unit test, the model that `dbt build` skips when the test errors. */
  readonly guards?: string;
  readonly problems: readonly Problem[];
  readonly owners: readonly string[];
  readonly url?: string;
}
