import { byTableName, dialectOf, tableName } from '../estate/index.js';
import type { Outline, OutlineAsset } from '../impact/index.js';
import { datasetsOf, type Located, type Locator, withoutClaimed } from './locate.js';

/** Joins the estate's assets to datasets, looking only at those that have the table's name. */
export class Joiner {
  private readonly byName: ReadonlyMap<string, readonly OutlineAsset[]>;

  constructor(
    private readonly outline: Outline,
    private readonly world: Locator,
  ) {
    this.byName = byTableName([...outline.assets, ...outline.former]);
  }

  private named(key: string): readonly OutlineAsset[] {
    return this.byName.get(tableName(key)) ?? [];
  }

  async locate(asset: OutlineAsset): Promise<Located> {
    const located = await this.world.locate({ ...asset, dialect: dialectOf(this.outline, asset) });
    return withoutClaimed(located, asset, this.named(asset.relation));
  }

  /** Those of the assets that are, or may be, this dataset. */
  async at(key: string, isWanted: (asset: OutlineAsset) => boolean) {
    const found: { readonly asset: OutlineAsset; readonly inferred: boolean }[] = [];
    for (const asset of this.named(key).filter(isWanted)) {
      const located = await this.locate(asset);
      if (datasetsOf(located).includes(key)) found.push({ asset, inferred: located.namesakes !== undefined });
    }
    return found;
  }
}
