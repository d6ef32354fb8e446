/** Events from OpenLineage's and Marquez's own repositories, which are not part of this one. See README.md. */
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { ingestEvents } from '../../src/ingest/index.js';
import { Datasets } from '../../src/store/index.js';
import { dump, newStore, runsOf } from '../../test/ingest/support.js';

const dir = process.env.OPENLINEAGE_EVENTS;
if (!dir)
  throw new Error('Set OPENLINEAGE_EVENTS to a folder with the events that integration/openlineage/README.md lists.');

/** dbt's are templates: a start and its end share a run. */
function load(name) {
  const event = JSON.parse(fs.readFileSync(path.join(dir, name), 'utf8'));
  if (event.run?.runId.includes('{{')) event.run.runId = name.replace(/-(start|complete).*/, '');
  if (event.eventTime.includes('{{')) event.eventTime = '2021-07-05T11:43:19.900Z';
  return event;
}

describe('upstream events', () => {
  const events = fs
    .readdirSync(dir)
    .filter((name) => name.endsWith('.json'))
    .map(load);
  const stored = async () => {
    const store = await newStore();
    expect(await ingestEvents(store, events)).toEqual([]);
    return store;
  };

  test('all are accepted, with the same result backwards and one by one', async () => {
    expect(events.length).toBeGreaterThan(0);
    const backwards = await newStore();
    for (const event of events.toReversed()) await ingestEvents(backwards, [event]);
    expect(await dump(backwards)).toEqual(await dump(await stored()));
  });

  test("Airflow's task has its run, and its DAG builds nothing", async () => {
    const store = await stored();
    expect(await runsOf(store, { dataset: 'bigquery:mock-project.test.upload' })).toMatchObject([
      { job: { name: 'BQ.upload' }, duration: 29_606 - 25_547, attempts: 1, state: 'success' },
    ]);
    expect(await runsOf(store, { job: { namespace: 'airflow', name: 'BQ' } })).toMatchObject([{ dataset: undefined }]);
  });

  test("Spark's statistics come from its RUNNING event, and its tables go by both names", async () => {
    const store = await stored();
    const { rowCount, size } = load('spark-ctas-2-running.json').outputs[0].outputFacets.outputStatistics;
    expect(await runsOf(store, { dataset: 'file/tmp/cll_test/tbl1' })).toMatchObject([
      { rows: rowCount, resultBytes: size, duration: 564 },
    ]);
    const flows = await new Datasets(store, Infinity).flows('from', 'file:/tmp/cll_test/default.cll_source2');
    expect(flows.map(({ fromColumn, toColumn }) => [fromColumn, toColumn]).sort()).toEqual([
      ['a', undefined],
      ['c', 'agg'],
    ]);
  });

  test("both of dbt's integrations name the model, and its SQL is parsed", async () => {
    const store = await stored();
    expect(await runsOf(store, { node: 'model.jaffle_shop.orders' })).toMatchObject([
      { dataset: 'snowflake:reporting.test_general.orders', duration: 58_784 - 55_603 },
      { dataset: 'snowflake:demo_db.public.orders', duration: 2000 },
    ]);
    expect(await new Datasets(store, Infinity).flows('from', 'snowflake:demo_db.public.stg_payments')).toContainEqual(
      expect.objectContaining({ fromColumn: 'amount', toColumn: 'coupon_amount', evidence: 'parsed' }),
    );
  });
});
