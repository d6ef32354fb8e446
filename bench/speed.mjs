// npm run bench [-- tuva flipside pr scale spellbook index]: see docs/benchmarks.md.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { generateProject } from './generated-project.mjs';
import { measureCli, medianOf } from './measure.mjs';
import { measurePullRequests } from './pull-request.mjs';
import { Spellbook } from './spellbook.mjs';

const BASELINE = fileURLToPath(new URL('sqlglot-lineage.py', import.meta.url));
const PROJECTS = {
  Tuva: { folder: 'tuva/integration_tests', target: { name: 'prod', database: 'tuva', schema: 'dbt' } },
  Flipside: { folder: 'flipside-ethereum', target: { name: 'prod', database: 'ETHEREUM', schema: 'silver' } },
};
const COLD_RUNS = 3;
const INDEXED_COMMITS = 100;
const { CALLISTO_CORPUS: corpus, CALLISTO_BENCH_PYTHON: python = 'python3' } = process.env;

const ROWS = {
  tuva: () => againstBaseline('Tuva', 0.7, 'cpu'),
  flipside: () => againstBaseline('Flipside', 3, 'wall'),
  pr: pullRequests,
  scale,
  spellbook: spellbookChanges,
  index: spellbookIndex,
};
const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ROWS);
if (asked.some((row) => !Object.hasOwn(ROWS, row)) || (!corpus && asked.some((row) => row !== 'scale'))) {
  console.error(`Usage: CALLISTO_CORPUS=DIR npm run bench -- [${Object.keys(ROWS).join('] [')}]`);
  process.exit(2);
}

process.env.CALLISTO_OFFLINE = 'true';
const scratch = mkdtempSync(path.join(os.tmpdir(), 'callisto-bench-'));
const inScratch = (name) => path.join(scratch, name);
const coldRuns = new Map();
const notes = [];
const spellbook = new Spellbook(path.resolve(corpus ?? '', 'spellbook'), scratch);

const seconds = ({ wall, cpu }) => `${wall.toFixed(2)} s (${cpu.toFixed(2)} s)`;

function printRow(cells, passes) {
  console.log(`| ${[...cells, passes ? 'pass' : 'miss'].join(' | ')} |`);
  if (!passes) process.exitCode = 1;
}

function printTimes(work, ours, against, reference, limit, by = 'wall') {
  const [wall, cpu] = [ours.wall / reference.wall, ours.cpu / reference.cpu];
  const target = `≤ ${+limit.toFixed(2)}${by === 'cpu' ? ' of CPU' : ''}`;
  const ratio = `${wall.toFixed(2)} (${cpu.toFixed(2)})`;
  printRow([work, seconds(ours), `${against}: ${seconds(reference)}`, ratio, target], { wall, cpu }[by] <= limit);
}

function settingsOf(name) {
  writeFileSync(inScratch(`${name}.yml`), JSON.stringify({ dialect: 'snowflake', target: PROJECTS[name].target }));
  return inScratch(`${name}.yml`);
}

const coldLineage = (name, args) =>
  measureCli(['lineage', ...args, '--data-dir', mkdtempSync(inScratch('cold-'))], inScratch(`${name}.json`));

async function cold(name) {
  const args = ['--sql', '--project', path.join(corpus, PROJECTS[name].folder), '--config', settingsOf(name)];
  if (!coldRuns.has(name)) coldRuns.set(name, await medianOf(COLD_RUNS, () => coldLineage(name, args)));
  return coldRuns.get(name);
}

async function againstBaseline(name, limit, by) {
  const ours = await cold(name);
  const baseline = await medianOf(COLD_RUNS, () =>
    JSON.parse(execFileSync(python, [BASELINE, inScratch(`${name}.json`)], { encoding: 'utf8' })),
  );
  const { version, columns, queries, failed } = baseline;
  notes.push(`${name}: sqlglot ${version} traced ${columns} columns, and gave up on ${failed} of ${queries} queries.`);
  printTimes(`${name}, cold`, ours, 'sqlglot', baseline, limit, by);
}

async function pullRequests() {
  const reference = await cold('Tuva');
  const { cli, server } = await measurePullRequests(path.resolve(corpus, 'tuva'), settingsOf('Tuva'), scratch);
  printTimes('One-model PR on Tuva, CLI', cli, 'cold', reference, 0.25);
  printTimes('One-model PR on Tuva, server', server, 'cold', reference, 1 / 10);
}

async function generated(models) {
  const name = `generated-${models}`;
  generateProject(inScratch(name), models);
  const measured = await coldLineage(name, ['--project', inScratch(name)]);
  const { assets } = JSON.parse(readFileSync(inScratch(`${name}.json`), 'utf8'));
  const complete = assets.filter(({ kind, status }) => kind === 'model' && status === 'complete').length;
  if (complete !== models) throw new Error(`Only ${complete} of ${models} generated models were analysed.`);
  return measured;
}

async function scale() {
  const [small, large] = [await generated(1000), await generated(10_000)];
  printTimes('10,000 models, time', large, '1,000 models', small, 12);
  const growth = large.megabytes / small.megabytes;
  const [after, before] = [large, small].map(({ megabytes }) => `${megabytes.toFixed(0)} MB`);
  printRow(
    ['10,000 models, memory', after, `1,000 models: ${before}`, growth.toFixed(2), '≤ 12, under 2 GB'],
    growth <= 12 && large.megabytes < 2048,
  );
}

async function spellbookChanges() {
  const reference = await spellbook.cold();
  const { megabytes } = reference;
  printRow(['Spellbook, cold, memory', `${megabytes.toFixed(0)} MB`, '', '', '≤ 1.5 GB'], megabytes <= 1536);
  for (const [kind, name, limit] of [
    ['model', 'One-model', 0.15],
    ['yaml', 'YAML', 0.25],
    ['macro', 'Macro', 0.25],
  ]) {
    const measured = await spellbook.change(kind);
    printTimes(`${name} PR on Spellbook, reaching ${measured.reached}`, measured, 'cold', reference, limit);
  }
}

/** It fails unless it stays within the default heap. */
async function spellbookIndex() {
  const [reference, measured] = [await spellbook.cold(), await spellbook.index(INDEXED_COMMITS)];
  const each = { wall: measured.wall / INDEXED_COMMITS, cpu: measured.cpu / INDEXED_COMMITS };
  notes.push(`Indexing Spellbook took ${measured.megabytes.toFixed(0)} MB in all.`);
  printTimes(`Spellbook, each of ${INDEXED_COMMITS} indexed commits`, each, 'cold', reference, 0.15);
}

try {
  const machine = `${os.availableParallelism()} cores of ${os.cpus()[0].model}, Node ${process.versions.node}`;
  notes.push(`${machine}; load average ${os.loadavg()[0].toFixed(1)} at the start.`);
  console.log('| Work | Wall (CPU) | Against | Ratio | Target | Result |\n| --- | --: | --: | --: | --- | --- |');
  for (const row of asked) await ROWS[row]();
  console.log(`\n${notes.map((note) => `- ${note}`).join('\n')}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
