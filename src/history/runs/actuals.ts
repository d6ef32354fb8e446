import type { Impact } from '../../impact/index.js';
import { DAY } from '../../runtime/durations.js';
import { type Actual, actualOf, isStored, type Prediction } from '../../runtime/index.js';
import type { Store } from '../../store/index.js';
import { runsOfJob } from './job-runtimes.js';

/** Snowflake reports credits and records read hours after a query, and the figures are added only once. */
const SETTLED_MS = DAY / 2;
/** After this, the jobs that have run no longer wait for the rest. */
const MAX_WAIT_MS = 3 * DAY;
/** After this, a merge whose jobs never ran is given up on. */
export const ACTUALS_EXPIRE_MS = 35 * DAY;
const MAX_PREDICTIONS = 12;

/** The report's figures that production can confirm. A new model has no baseline, and a view has no runs to measure. */
export function predictionsOf({ jobs = [] }: Impact, { runtime }: Impact): Prediction[] {
  const predicted = runtime.filter(({ kind, baseline }) => kind !== 'history' && baseline !== undefined);
  return predicted.slice(0, MAX_PREDICTIONS).flatMap((each) => {
    const job = jobs.find(({ id }) => id === each.asset);
    return job && isStored(job.after) ? [{ job, runtime: each }] : [];
  });
}

/** Production's figures since a merge. Empty while it is too early to give them. */
export async function actualsOf(
  store: Store,
  predictions: readonly Prediction[],
  mergedAt: number,
  now = Date.now(),
): Promise<Actual[]> {
  const actuals: Actual[] = [];
  for (const prediction of predictions) {
    const before = await runsOfJob(store, prediction.job, { until: mergedAt });
    const since = await runsOfJob(store, prediction.job, { since: mergedAt });
    const settled = since.filter(({ origin, startedAt }) => origin !== 'snowflake' || startedAt < now - SETTLED_MS);
    const awaitsSnowflake = settled.length < since.length && !settled.some(({ origin }) => origin === 'snowflake');
    const actual = awaitsSnowflake ? undefined : actualOf(prediction, [...settled, ...before], mergedAt);
    if (actual) actuals.push(actual);
  }
  return actuals.length === predictions.length || now - mergedAt > MAX_WAIT_MS ? actuals : [];
}
