import type { Prediction } from '../runtime/index.js';
import type { Store } from './database.js';

export interface PullKey {
  readonly repositoryId: number;
  readonly number: number;
}

/** What a pull request's report said that its jobs would cost. */
interface PullPrediction {
  readonly predictions: readonly Prediction[];
  /** Whether the base's settings allow costs on a public repository. */
  readonly onPublic: boolean;
  /** Plain JSON: how to reach the pull request again. */
  readonly address: unknown;
}

const columnsOf = ({ repositoryId, number }: PullKey) => ({ repository_id: repositoryId, number });

/** Predictions that await their merge, and then production's runs. */
export class Predictions {
  constructor(private readonly store: Store) {}

  async save(pull: PullKey, prediction: PullPrediction): Promise<void> {
    const row = { ...columnsOf(pull), details: JSON.stringify(prediction), merged_at: null };
    await this.store.replaceInto('predictions').values(row).execute();
  }

  async has(pull: PullKey): Promise<boolean> {
    const query = this.store.selectFrom('predictions').select('number');
    return (await query.where((where) => where.and(columnsOf(pull))).executeTakeFirst()) !== undefined;
  }

  /** Undefined when it has none. */
  async markMerged(pull: PullKey, mergedAt: number): Promise<PullPrediction | undefined> {
    const row = await this.store
      .updateTable('predictions')
      .set({ merged_at: mergedAt })
      .where((where) => where.and(columnsOf(pull)))
      .returning('details')
      .executeTakeFirst();
    return row && (JSON.parse(row.details) as PullPrediction);
  }

  async merged(): Promise<(PullKey & PullPrediction & { readonly mergedAt: number })[]> {
    const rows = await this.store.selectFrom('predictions').selectAll().where('merged_at', 'is not', null).execute();
    return rows.map(({ repository_id, number, details, merged_at }) => ({
      ...(JSON.parse(details) as PullPrediction),
      repositoryId: repository_id,
      number,
      mergedAt: merged_at ?? 0,
    }));
  }

  async remove(pull: PullKey): Promise<void> {
    await this.store
      .deleteFrom('predictions')
      .where((where) => where.and(columnsOf(pull)))
      .execute();
  }
}
