import { type Asset, assetsById, dialectOf, type Estate, inputsOf, type Statement } from '../estate/index.js';
import { type Meaning, opaqueMeaning, type Reading, Symbols } from '../sql/index.js';
import { type Indirect, indirectAspects, NOTHING_INDIRECT, withIndirectChanges } from './indirect.js';
import type { StatementContext } from './statements.js';
import { storedMeaning } from './stored-meaning.js';

/** One side of a comparison. Meanings are worked out only for the assets that are asked about, and their ancestors. */
export class Revision {
  readonly assets: ReadonlyMap<string, Asset>;
  readonly hookTemplates: ReadonlySet<string>;
  /** Of every node's hooks, and the project's. */
  readonly hookStatements: readonly Statement[];
  private readonly meanings = new Map<string, Meaning>();
  private readonly borrowed = new Map<string, Revision>();

  constructor(
    readonly estate: Estate,
    readonly symbols: Symbols,
    readonly indirect: Indirect = NOTHING_INDIRECT,
  ) {
    this.assets = assetsById(estate);
    this.hookTemplates = new Set(estate.assets.flatMap(({ hooks }) => hooks?.templates ?? []));
    this.hookStatements = [...estate.operations, ...estate.assets].flatMap(({ hooks }) => hooks?.statements ?? []);
  }

  /** From now on, `id` means here what it means in `other`. */
  borrow(id: string, other: Revision): void {
    this.borrowed.set(id, other);
  }

  define(id: string, meaning: Meaning): void {
    this.meanings.set(id, meaning);
  }

  meaning(id: string): Meaning {
    // A loop with its own stack, as a DAG can be deeper than the call stack.
    const entered = new Set<string>();
    for (const stack = [id]; stack.length > 0;) {
      const next = stack.at(-1) ?? id;
      const asset = this.assets.get(next);
      if (!asset || this.borrowed.has(next) || this.meanings.has(next)) stack.pop();
      else if (entered.size < entered.add(next).size)
        stack.push(...inputsOf(asset).filter((input) => !entered.has(input)));
      else this.define(next, this.work(asset));
    }
    return this.known(id);
  }

  /** Works an asset's meaning out from those of its inputs, which must be known. */
  work(asset: Asset, reading?: Reading, materialized?: Meaning): Meaning {
    const { symbols, indirect } = this;
    const dialect = dialectOf(this.estate, asset);
    const context = { symbols, dialect, meaningOf: (input: string) => this.known(input), reading };
    const meaning = storedMeaning(context, asset, materialized);
    return withIndirectChanges(symbols, meaning, indirectAspects(asset, indirect, dialect));
  }

  /** For statements outside any query, about the asset `subject`. Of the asset `opaque`, only the name counts. */
  context(subject: string | undefined, opaque?: string): StatementContext {
    const { symbols } = this;
    const meaningOf = (id: string) => (id === opaque ? opaqueMeaning(symbols, id) : this.meaning(id));
    return { symbols, dialect: dialectOf(this.estate, this.assets.get(subject ?? '')), meaningOf };
  }

  private known(id: string): Meaning {
    return this.borrowed.get(id)?.meaning(id) ?? this.meanings.get(id) ?? opaqueMeaning(this.symbols, id);
  }
}

/** Each comparison adds its head's symbols to the base's, so a base is started afresh after this many. */
const MAX_COMPARISONS = 16;

const bases = new WeakMap<Estate, { readonly revision: Revision; comparisons: number }>();

/** Pull requests share a base, and so can share its meanings. Only a head may `borrow` or `define`. */
export function baseRevision(estate: Estate): Revision {
  let known = bases.get(estate);
  if (!known || known.comparisons >= MAX_COMPARISONS)
    bases.set(estate, (known = { revision: new Revision(estate, new Symbols()), comparisons: 0 }));
  known.comparisons++;
  return known.revision;
}
