import { afterEach } from '@jest/globals';
import { sql } from 'kysely';
import { findRuns, openStore } from '../../src/store/index.js';
import { folder } from '../support/repository.js';

export const T0 = Date.parse('2026-03-09T01:00:00Z');
export const WAREHOUSE = 'snowflake://acme-main';

const open = [];
afterEach(() => Promise.all(open.splice(0).map((store) => store.destroy())));

export async function newStore() {
  const store = await openStore(folder());
  await sql`pragma synchronous = off`.execute(store);
  open.push(store);
  return store;
}

export const table = (name, more = {}) => ({ namespace: WAREHOUSE, name, ...more });

export const event = (eventType, seconds, { run = 'r1', runFacets, job = 'nightly.load', facets, ...rest } = {}) => ({
  eventType,
  eventTime: new Date(T0 + seconds * 1000).toISOString(),
  producer: 'https://example.com/producer',
  run: { runId: run, facets: runFacets },
  job: { namespace: 'airflow', name: job, facets },
  ...rest,
});

export const runsOf = (store, selector) => findRuns(store, selector, { limit: 1000 });
export const jobRuns = (store, name = 'nightly.load') => runsOf(store, { job: { namespace: 'airflow', name } });

/** Every row that ingestion writes, but for the time at which it did so and generated ids. */
export async function dump(store) {
  const tables = `runs datasets dataset_aliases flows readers uses merged_runs lineage_flows dbt_artifacts dbt_relations
    dbt_measures`.split(/\s+/);
  const queries = [
    ...tables.map((name) => `select * from ${name}`),
    'select dataset, at, origin, columns, row_count, bytes, loaded_at from sightings left join schemas on id = schema_id',
    'select feed, watermark from feeds',
  ];
  const rows = [];
  for (const query of queries)
    rows.push(...(await sql.raw(query).execute(store)).rows.map((row) => JSON.stringify(row)));
  return rows.sort();
}
