import type { Location } from '../../estate/index.js';
import type { Macro } from '../project/macros.js';
import type { MissingPackage } from '../project/dependencies.js';
import type { RelationName } from '../project/node.js';

/**
 * A render learns of the world only by asking these questions, each with one text argument. What it asked is its
 * trace, and its result holds for as long as the answers do.
 */
export type RenderFacts = SharedFacts & NodeFacts & RunFacts;

/** The same for every node of a package. */
export interface SharedFacts {
  /** What a bare name stands for, if not one of dbt's functions. */
  name(name: string): Macro | 'package' | undefined;
  /** `package.name`. */
  macro(name: string): Macro | undefined;
  /** `namespace.name`, with an empty namespace for none. */
  dispatch(name: string): Macro | undefined;
  /** Of one package, or all that need no prefix. */
  macroNames(packageName: string): readonly string[];
  /** Whether any package has a dbt function of this name. */
  hasFunction(name: string): boolean;
  var(name: string): unknown;
  env(name: string): unknown;
  /** A digest of every macro and var that code holding these space-separated words could use. */
  reach(words: string): string;
  /** The text of those macros and vars, but for dbt_utils, which names no column of a project. */
  reachedCode(words: string): readonly string[];
  /** The descriptive attributes of its node, such as `meta`, that such code could read. */
  describing(words: string): readonly string[];
  /** The macros of this name for any adapter, without dbt's own. */
  variants(name: string): readonly Macro[];
  /** Of each package, by name. */
  versions(): Readonly<Record<string, string | undefined>>;
  unseen(): { readonly packages: readonly MissingPackage[]; readonly files: readonly string[] };
}

export interface NodeFacts {
  /** An attribute of `model`. */
  self(attribute: string): unknown;
  /** One setting, or the names of all for the empty key. */
  config(key: string): unknown;
  own(): RelationName;
  /** Where the macro `package.name` lies, for a message. */
  place(macro: string): Location | undefined;
}

export interface FoundRelation {
  readonly id: string;
  readonly name: RelationName;
  readonly type: 'table' | 'view' | 'cte';
}

export interface Referenced extends FoundRelation {
  readonly isParent: boolean;
  /** For a microbatch reader: the column by which dbt cuts this input down to one batch. */
  readonly eventTime?: string;
}

export interface KnownColumns {
  readonly id: string;
  /** Names as the warehouse stores them. */
  readonly columns: readonly { readonly name: string; readonly type?: string }[];
  readonly complete: boolean;
}

/** What only the run pass can ask. */
export interface RunFacts {
  /** A `Reference` as JSON. */
  reference(reference: string): Referenced | undefined;
  /** These two take a rendered relation. */
  relation(name: string): FoundRelation | undefined;
  columns(name: string): KnownColumns;
  /** The ids in a section such as `nodes`, with `nodes.name` that attribute of each, and with `nodes.name.<id>` of one. */
  graph(path: string): readonly unknown[];
  /** The manifest's entry for this node, if the macros that it ran are unchanged. */
  compiled(): { readonly rawCode: string; readonly compiledCode: string } | undefined;
}

function tooEarly(): never {
  throw new Error('Only the run pass can ask about other nodes');
}

export const BEFORE_RUN: RunFacts = {
  reference: tooEarly,
  relation: tooEarly,
  columns: tooEarly,
  graph: tooEarly,
  compiled: tooEarly,
};

export function splitOnce(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + 1)];
}
