import type { Evidence, Location, Problem } from './asset.js';

/** Something that reads assets and builds none. */
export interface Consumer {
  readonly id: string;
  readonly kind: 'exposure' | 'test' | 'metric' | 'semantic-model';
  /** An exposure's type (`dashboard`, `notebook`, …) or a generic test's name (`unique`, …). */
  readonly type?: string;
  readonly name: string;
  readonly location: Location;
  readonly evidence: Evidence;
  /** `columns` (display names) is absent when we do not know which it reads: then it may read any. */
  readonly reads: readonly { readonly asset: string; readonly columns?: readonly string[] }[];
  readonly problems: readonly Problem[];
  readonly owners: readonly string[];
  readonly url?: string;
}
