// Grades Callisto's reports against real dbt on generated pull requests. README.md in this folder has the method.
import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError } from 'commander';
import { inProcess, throughCli, writeRepository } from './callisto.mjs';
import { KINDS, cases } from './cases.mjs';
import { grade, truthOf } from './grade.mjs';
import { profileOf, writeFiles } from './render.mjs';
import { FIRST_RUN, NEXT_RUN, Warehouse } from './warehouse.mjs';

const COLUMNS = {
  harmless: 'harmless',
  falseGreen: 'false green',
  falseBreaking: 'false breaking',
  leftOut: 'models left out',
  unknown: 'unknown',
  harmlessNotGreen: 'harmless, not green',
};

function count(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, from 1.');
  return Number(text);
}

const cacheHome = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
const program = new Command('npm run bench:dbt --')
  .requiredOption('--dbt <path>', 'a dbt executable that has the DuckDB adapter')
  .option('--seed <n>', '1 is for tuning, and 2 is held out', count, 1)
  .option('--edits <n>', 'how many edits', count, 1000)
  .option('--case <n>', 'only this edit', count)
  .option('--write <dir>', 'with --case: write it to this new folder, as a git repository and its data')
  .option('--dist <dir>', 'the build to grade', fileURLToPath(new URL('../../dist', import.meta.url)))
  .option('--cache <dir>', "where dbt's results are kept", join(cacheHome, 'callisto-bench-dbt'))
  .option('--truth-only', 'fill the cache, and grade nothing')
  .option('--cli', 'ask the command line for each report, which is slower')
  .option('--cold', 'start the executable for each run of dbt, which is slower', false)
  .option('--verbose', 'print every edit, not only those graded wrong')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse();
const options = program.opts();
if (!existsSync(options.dbt)) program.error(`${options.dbt} does not exist. Give --dbt the path of a dbt executable.`);
if (options.write && (!options.case || existsSync(options.write)))
  program.error('--write needs --case, and a folder that does not exist yet.');

function writeCase(dir, pull) {
  mkdirSync(dir, { recursive: true });
  writeRepository(join(dir, 'shop'), pull);
  const profile = profileOf(resolve(dir, 'analytics.duckdb'));
  writeFiles(dir, { 'first.sql': pull.data.first, 'next.sql': pull.data.next, 'profiles.yml': profile });
  console.log(`In ${dir}: load first.sql into analytics.duckdb, and build shop at HEAD~ with ${FIRST_RUN.join(' ')}.`);
  console.log(`Then load next.sql, and build HEAD with ${NEXT_RUN.join(' ')}.`);
}

function print({ number, family, kind }, truth, { verdict }, grades) {
  const wrong = [
    grades.falseGreen && 'FALSE GREEN',
    grades.falseBreaking && 'FALSE BREAKING',
    grades.leftOut.length > 0 && `LEFT OUT ${grades.leftOut.join(', ')}`,
  ].filter(Boolean);
  if (wrong.length === 0 && !options.verbose && !options.case) return;
  console.log([`#${number} ${family}: ${kind}`, `dbt ${truth.effect}`, `said ${verdict}`, ...wrong].join(' | '));
  for (const line of truth.why.slice(0, options.case ? Infinity : 1)) console.log(`    ${line.slice(0, 300)}`);
}

const rows = {};
function tally(label, grades) {
  const row = (rows[label] ??= { edits: 0 });
  row.edits++;
  for (const [key, title] of Object.entries(COLUMNS))
    row[title] = (row[title] ?? 0) + Number(grades[key].length ?? grades[key]);
}

const dist = resolve(options.dist);
const report = options.truthOnly ? undefined : options.cli ? throughCli(dist) : await inProcess(dist);
const warehouse = new Warehouse(options);
console.log(`Seed ${options.seed}, ${KINDS.length} kinds of edit; ${warehouse.versions}`);
try {
  for (const pull of cases(options.seed)) {
    if (pull.number > (options.case ?? options.edits)) break;
    if (pull.number < options.case) continue;
    if (options.write) writeCase(options.write, pull);
    const control = await warehouse.nextRun(pull, pull.base);
    if (control.errors.length > 0)
      throw new Error(`The base of #${pull.number} does not run twice: ${JSON.stringify(control.errors)}`);
    const head = await warehouse.nextRun(pull, pull.head);
    if (pull.number % 50 === 0) console.error(`${pull.number} edits in ${Math.round(process.uptime())} s`);
    if (!report) continue;
    const [truth, said] = [truthOf(control, head), await report(pull)];
    const grades = grade(truth, said);
    print(pull, truth, said, grades);
    for (const label of [pull.family, 'All']) tally(label, grades);
  }
} finally {
  warehouse.close();
}

if (report) {
  const { All: all, ...families } = rows;
  console.table({ ...Object.fromEntries(Object.entries(families).sort()), All: all });
  console.log(`Unknown: ${((100 * all.unknown) / all.edits).toFixed(1)}%`);
  process.exitCode = Number(all[COLUMNS.falseGreen] + all[COLUMNS.falseBreaking] > 0);
}
