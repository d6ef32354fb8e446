import { isDeepStrictEqual } from 'node:util';
import type { Asset, Consumer } from '../../estate/index.js';
import type { Warehouse } from './warehouse.js';

/** What building one node gave. */
export interface Built {
  readonly asset?: Asset;
  readonly test?: Consumer;
  /** Each table that its SQL names, and on which line. */
  readonly tables: readonly (readonly [id: string, line: number])[];
  /** The ids of the assets whose columns it depends on. */
  readonly consulted: readonly string[];
}

/** `seen` holds the assets that the warehouse showed the node, or did not have yet. */
interface Result {
  readonly built: Built;
  readonly seen: ReadonlyMap<string, Asset | undefined>;
}

/** By the part of the outline that was built: a node, or a generic test. */
export type Results = ReadonlyMap<object, Result>;

/** All that the warehouse tells of an asset. */
const offerOf = (asset: Asset | undefined) =>
  asset && [asset.shape, asset.columns.map(({ name, type }) => [name, type])];

/** Keeps a node's result from a revision with the same outline, as long as its inputs offer the same columns. */
export class Reuse {
  readonly results = new Map<object, Result>();

  constructor(
    private readonly warehouse: Warehouse,
    private readonly earlier: Results = new Map(),
  ) {}

  async orBuild(node: object, build: () => Promise<Built>): Promise<Built> {
    let result = this.earlier.get(node);
    if (!result || ![...result.seen].every(([id, asset]) => this.stillOffers(id, asset))) {
      const seen = this.warehouse.watch();
      result = { built: await build(), seen };
    }
    this.results.set(node, result);
    return result.built;
  }

  private stillOffers(id: string, then: Asset | undefined): boolean {
    const now = this.warehouse.built.get(id);
    return now === then || isDeepStrictEqual(offerOf(now), offerOf(then));
  }
}
