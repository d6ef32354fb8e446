import type { DialectName } from '../sql/index.js';
import type { Asset, Location, Problem } from './asset.js';
import type { Consumer } from './consumer.js';

/** Code that dbt runs for a whole project and that we do not analyse: `on-run-end`, a function, a disabled model. */
export interface UnanalysedCode extends Location {
  readonly name: string;
  /** A hook's SQL, as written. */
  readonly statements: readonly string[];
  /** Digest of a function's file, or of the macros and vars that a hook could use. */
  readonly digest: string;
  /** It may do under other settings what it does not under these. */
  readonly conditional?: boolean;
  /** The id that a disabled node has when it is enabled. */
  readonly asset?: string;
}

/** Everything known about one revision. Plain JSON. */
export interface Estate {
  readonly dialect: DialectName;
  /** The dbt projects that were read. */
  readonly projects: readonly { readonly name: string; readonly dir: string }[];
  /** Parents come before their children. */
  readonly assets: readonly Asset[];
  readonly consumers: readonly Consumer[];
  /** Ids of the assets that exist but are disabled. */
  readonly disabled: readonly string[];
  readonly unanalysed: readonly UnanalysedCode[];
  /** Problems that belong to no one asset: an invalid YAML or macro file, a package that is not installed. */
  readonly problems: readonly Problem[];
}
