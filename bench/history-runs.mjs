// Times a report, and the ingest of an event, with 10,000 and with 1,000,000 stored runs.
// Build first: `npm run build && node bench/history-runs.mjs`.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { runDemo } from '../dist/demo/demo.js';
import { ingestEvents } from '../dist/ingest/index.js';
import { openWorkspace } from '../dist/project/workspace.js';
import { measureCall, measureCli, medianOf } from './measure.mjs';

const SIZES = [10_000, 1_000_000];
const EVENTS = 1000;
const REPEATS = 7;
const scratch = mkdtempSync(path.join(tmpdir(), 'callisto-runs-'));

function eventsOf(count) {
  const dataset = (name) => ({ namespace: 'snowflake://example-main', name: `analytics.bench.${name}` });
  return Array.from({ length: count / 2 }, (_, at) => {
    const run = {
      producer: 'https://example.com',
      run: { runId: randomUUID() },
      job: { namespace: 'bench', name: `job_${at % 50}` },
    };
    const output = { ...dataset(`table_${at % 50}`), outputFacets: { outputStatistics: { rowCount: at } } };
    return [
      { ...run, eventType: 'START', eventTime: new Date(Date.now() - 60_000).toISOString() },
      {
        ...run,
        eventType: 'COMPLETE',
        eventTime: new Date().toISOString(),
        inputs: [dataset('source')],
        outputs: [output],
      },
    ];
  }).flat();
}

/**
 * Copies the example's runs back in time until there are `size`, so the changed model's own history grows as fast as
 * the rest. Ingesting them one by one would take half an hour.
 */
async function grow(store, size) {
  const { count } = (await sql`select count(*) as count from runs`.execute(store)).rows[0];
  await sql`pragma cache_size = -400000`.execute(store);
  const copies = sql`with recursive copies(n) as (select 1 union all select n + 1 from copies where n < ${Math.ceil(size / count)})`;
  await sql`${copies} insert into runs select origin, lower(hex(randomblob(16))), dataset, node, job_namespace, job_name,
    started_at - n * 600000, statement_key, commit_sha, details
    from copies, (select * from runs where dataset not like '%.ci.%' order by random()) limit ${size - count}`.execute(
    store,
  );
  // Ingest also looks up each event's run among these. Their facts are read only on a match.
  await sql`with recursive copies(n) as (select 1 union all select n + 1 from copies where n < ${size - count})
    insert into merged_runs (id, facts, first_at, last_at, lineage)
    select lower(hex(randomblob(16))), '{}', n, n, 'filler ' || (n % 1000) from copies`.execute(store);
  await sql`pragma wal_checkpoint(truncate)`.execute(store);
}

try {
  const stores = [];
  for (const size of SIZES) {
    const dataDir = path.join(scratch, String(size));
    const { project } = await runDemo(dataDir);
    const filling = await openWorkspace({ dataDir });
    await grow(filling.store, size);
    await filling.close();
    stores.push({ size, dataDir, project });
  }
  execFileSync('sync');
  const rows = [];
  for (const { size, dataDir, project } of stores) {
    const args = ['impact', '--project', project, '--base', 'main', '--head', 'HEAD', '--data-dir', dataDir];
    const report = await medianOf(REPEATS, () => measureCli(args, path.join(scratch, 'report.json')));
    const workspace = await openWorkspace({ dataDir });
    const ingest = await medianOf(REPEATS, async () => {
      const events = eventsOf(EVENTS);
      const measured = await measureCall(() => ingestEvents(workspace.store, events));
      if (measured.result.length > 0) throw new Error(JSON.stringify(measured.result[0]));
      return measured;
    });
    await workspace.close();
    const each = (seconds) => (seconds / EVENTS) * 1000;
    rows.push({
      runs: size,
      'report s': report.wall,
      'report cpu s': report.cpu,
      'event ms': each(ingest.wall),
      'event cpu ms': each(ingest.cpu),
    });
  }
  const [small, large] = rows;
  const ratios = Object.fromEntries(Object.keys(small).map((key) => [key, large[key] / small[key]]));
  const rounded = (row) =>
    Object.fromEntries(Object.entries(row).map(([key, value]) => [key, Number(value.toFixed(2))]));
  console.table({ small: rounded(small), large: rounded(large), ratio: rounded(ratios) });
  if (ratios['report cpu s'] > 1.5 || ratios['event cpu ms'] > 1.5) process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
