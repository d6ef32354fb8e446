// Back-tests the cost estimator on DuckDB, by rows scanned: `npm run build && node bench/estimator.mjs [SEED…]`.
import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { estimateCost, summarise } from '../dist/runtime/index.js';
import { SandboxedAnalyser } from '../dist/sandbox/analyser.js';
import { editsFrom, LAST_BUILT, randomFrom, TABLES, tableStatements } from './estimator-edits.mjs';

const PUBLISHED_SEEDS = [301, 302, 303];
const EACH_KIND = 2;
/** A smaller move counts as unchanged. */
const NOISE = 0.05;
const SETTINGS = {
  dirs: ['.'],
  dialect: 'duckdb',
  target: { name: 'prod', database: 'analytics', schema: 'main' },
  vars: {},
  env: {},
};

const scratch = mkdtempSync(path.join(tmpdir(), 'callisto-estimator-'));
const profile = path.join(scratch, 'profile.json');
const analyser = new SandboxedAnalyser(scratch);

function treeOf({ model, parent }) {
  const texts = new Map([
    ['dbt_project.yml', 'name: shop\n'],
    ['models/sources.yml', JSON.stringify({ sources: [{ name: 'raw', tables: TABLES.map((name) => ({ name })) }] })],
    ['models/model.sql', model],
    ['models/parent.sql', parent],
  ]);
  const files = new Map([...texts].map(([file, text]) => [file, createHash('sha1').update(text).digest('hex')]));
  return { files, read: async (paths) => new Map(paths.map((file) => [file, texts.get(file)])) };
}

/** Rendered apart from Callisto, so that a fault of its own cannot agree with itself. */
const render = (template, incremental) =>
  template
    .replace(/{{ config.*? }}/, '')
    .replace(/{% if is_incremental\(\) %}(.*?){% endif %}/g, incremental ? '$1' : '')
    .replace(/{{ source\('raw', '(\w+)'\) }}/g, 'raw.$1')
    .replaceAll("{{ ref('parent') }}", 'parent')
    .replaceAll('{{ this }}', 'model');

const scansIn = ({ extra_info: { Table }, rows_scanned: rows, children = [] }) => [
  ...(Table ? [{ dataset: `duckdb:${Table}`, rows }] : []),
  ...children.flatMap(scansIn),
];

/** Builds one side as dbt would, and returns the scans of an ordinary run. */
async function execute(duckdb, { model, parent }, keepsTable) {
  const incremental = model.includes("'incremental'");
  const kind = parent.includes("'view'") ? 'view' : 'table';
  if (model.includes('ref(')) await duckdb.run(`create ${kind} parent as ${render(parent)}`);
  if (keepsTable) await duckdb.run(`create table model as from (${render(model)}) where created_at <= '${LAST_BUILT}'`);
  const sizes = await duckdb.runAndReadAll('select schema_name, table_name, estimated_size from duckdb_tables()');
  await duckdb.runAndReadAll(`select sum(hash(result)) from (${render(model, incremental)}) result`);
  const inputs = JSON.parse(readFileSync(profile, 'utf8')).operator.flatMap(scansIn);
  await duckdb.run(`drop table if exists model; drop ${kind} if exists parent`);
  return {
    inputs,
    mode: incremental ? 'incremental' : 'full',
    total: inputs.reduce((sum, { rows }) => sum + rows, 0),
    sizes: new Map(
      sizes.getRows().map(([schema, name, rows]) => [`duckdb:analytics.${schema}.${name}`, { rows: Number(rows) }]),
    ),
  };
}

async function backTest(seed) {
  const random = randomFrom(seed);
  const instance = await DuckDBInstance.create(':memory:', { threads: '1', autoinstall_known_extensions: 'false' });
  const duckdb = await instance.connect();
  // Small row groups stand for a warehouse's many partitions.
  await duckdb.run(
    `attach '${scratch}/${seed}.duckdb' as analytics (row_group_size 4096); use analytics; create schema raw`,
  );
  for (const statement of tableStatements(random)) await duckdb.run(statement);
  await duckdb.run(`pragma enable_profiling='json'; pragma profiling_output='${profile}'`);
  const results = [];
  for (const { kind, before, after } of editsFrom(random, EACH_KIND)) {
    const keepsTable = [before, after].some(({ model }) => model.includes("'incremental'"));
    const [was, is] = [await execute(duckdb, before, keepsTable), await execute(duckdb, after, keepsTable)];
    const { jobs } = await analyser.run(
      'impact',
      { base: treeOf(before), head: treeOf(after) },
      { settings: SETTINGS, forWarehouse: true },
    );
    const runs = [1, 2, 3].map((startedAt) => ({
      origin: 'snowflake',
      state: 'success',
      startedAt,
      mode: was.mode,
      inputs: was.inputs,
    }));
    const { recordsDirection: direction, recordsRead } = estimateCost(
      jobs.find(({ name }) => name === 'model'),
      runs,
      was.sizes,
    );
    const ratio = is.total / was.total;
    const actual = Math.abs(ratio - 1) <= NOISE ? 'unchanged' : ratio > 1 ? 'up' : 'down';
    const holds = recordsRead !== undefined && recordsRead.low <= is.total && is.total <= recordsRead.high;
    results.push({
      kind,
      right: direction === actual,
      holds,
      width: recordsRead && recordsRead.high / recordsRead.low,
      direction,
      ratio,
      recordsRead,
    });
  }
  duckdb.closeSync();
  instance.closeSync();
  return results;
}

try {
  const seeds = process.argv.length > 2 ? process.argv.slice(2).map(Number) : PUBLISHED_SEEDS;
  const results = [];
  for (const seed of seeds) results.push(...(await backTest(seed)));
  for (const { kind, right, holds, direction, ratio, recordsRead: range } of results) {
    const said = range
      ? `${(range.low / range.before).toFixed(2)}-${(range.high / range.before).toFixed(2)}x`
      : 'no range';
    if (!right || !holds) console.log(`missed: ${kind}: said ${direction}, ${said}; was ${ratio.toFixed(2)}x`);
  }
  const share = (key) => results.filter((result) => result[key]).length / results.length;
  const { median, high } = summarise(results.flatMap(({ width }) => width ?? []).map((width) => Math.min(width, 1e6)));
  console.log(`${results.length} edits, seeds ${seeds.join(', ')}`);
  console.log(`direction right: ${(share('right') * 100).toFixed(1)}% (target 90%)`);
  console.log(`range holds the actual: ${(share('holds') * 100).toFixed(1)}% (target 80%)`);
  console.log(`range's top over its bottom: median ${median.toFixed(2)}x, upper quartile ${high.toFixed(1)}x`);
  if (share('right') < 0.9 || share('holds') < 0.8) process.exitCode = 1;
} finally {
  await analyser.close();
  rmSync(scratch, { recursive: true, force: true });
}
