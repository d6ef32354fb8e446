/** Keeps a pull request's cost estimates until it is merged and production has run. */
import { ACTUALS_EXPIRE_MS, actualsOf } from '../history/runs/index.js';
import type { Notice } from '../report/index.js';
import { Predictions, type Store } from '../store/index.js';
import { RecordedPulls } from './pulls/index.js';
import type { Review } from './review.js';

interface PullKey {
  readonly repositoryId: number;
  readonly number: number;
}

type Actuals = Awaited<ReturnType<typeof actualsOf>>;

/** `address` is plain JSON that says how to reach the pull request again. */
export function savePredictions(store: Store, pull: PullKey, review: Review | Notice, address: unknown): Promise<void> {
  const table = new Predictions(store);
  if (review.kind !== 'reviewed' || review.predictions.length === 0) return table.remove(pull);
  const { predictions, settings } = review;
  return table.save(pull, { predictions, address, onPublic: settings.report.warehouseOnPublic });
}

/** For a closed pull request. Once production has run, its figures are recorded and given to `publish`. */
export async function settlePredictions(
  store: Store,
  pull: PullKey,
  mergedAt: number | undefined,
  publish: (actuals: Actuals, onPublic: boolean) => Promise<void>,
): Promise<void> {
  const table = new Predictions(store);
  const waiting = mergedAt === undefined ? undefined : await table.markMerged(pull, mergedAt);
  if (waiting && mergedAt !== undefined) {
    const actuals = await actualsOf(store, waiting.predictions, mergedAt);
    if (actuals.length === 0) return;
    await new RecordedPulls(store, pull.repositoryId).recordActuals(pull.number, actuals);
    await publish(actuals, waiting.onPublic);
  }
  await table.remove(pull);
}

/** The merged pull requests whose jobs have now run. It forgets those that have waited too long. */
export async function pullsWithActuals(store: Store, now: number) {
  const table = new Predictions(store);
  const ready = [];
  for (const pull of await table.merged()) {
    if (now - pull.mergedAt > ACTUALS_EXPIRE_MS) await table.remove(pull);
    else if ((await actualsOf(store, pull.predictions, pull.mergedAt, now)).length > 0) ready.push(pull);
  }
  return ready;
}
