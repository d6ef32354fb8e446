import type { AssetRun } from '../../src/runtime/index.js';

export const DAY = 86_400_000;

/** A successful production run of `orders` on the given day. */
export const run = (day: number, fields: Partial<AssetRun> = {}): AssetRun => ({
  origin: 'snowflake',
  externalId: `${day} ${JSON.stringify(fields)}`,
  job: { namespace: 'dbt', name: 'orders' },
  dataset: 'snowflake:analytics.dbt.orders',
  evidence: 'observed',
  startedAt: day * DAY,
  state: 'success',
  inputs: [],
  production: true,
  ...fields,
});

export const runs = (days: number[], fields: Partial<AssetRun> = {}) => days.map((day) => run(day, fields));
