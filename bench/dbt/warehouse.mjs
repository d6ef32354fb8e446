/** The ground truth: what real dbt leaves in DuckDB. It is cached on disk by a digest of all that decides it. */
import { execFileSync, spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { seeded } from '../seeded.mjs';
import { generateData } from './data.mjs';
import { generateProject, ref } from './generate.mjs';
import { filesOf, profileOf, writeFiles } from './render.mjs';

const SERVER = fileURLToPath(new URL('server.py', import.meta.url));
const DATABASE = 'analytics.duckdb';
const ENV = {
  // No DBT_ variable of the caller's may reach a run.
  PATH: process.env.PATH,
  HOME: process.env.HOME,
  DO_NOT_TRACK: '1',
  DBT_SEND_ANONYMOUS_USAGE_STATS: 'false',
  DBT_VERSION_CHECK: 'false',
  PYTHONHASHSEED: '0',
  // A fork ends without releasing its semaphores, which the server does for it.
  PYTHONWARNINGS: 'ignore:resource_tracker',
  TZ: 'UTC',
};
const BUILD = 'build --no-partial-parse --log-level none --log-level-file none'.split(' ');
/** Microbatch models would otherwise take their batches from today's date. */
export const FIRST_RUN = ['--event-time-start', '2024-01-01', '--event-time-end', '2024-03-01'];
export const NEXT_RUN = ['--event-time-start', '2024-02-01', '--event-time-end', '2024-04-01'];

function pythonOf(dbt) {
  const script = fs.realpathSync(dbt);
  const named = /^#!(\S*python[\d.]*)\s/.exec(fs.readFileSync(script, 'latin1'))?.[1];
  const python = named ?? join(dirname(script), 'python');
  if (fs.existsSync(python)) return python;
  throw new Error(`No Python was found for ${dbt}. Give --dbt the bin/dbt of the environment that holds dbt-duckdb.`);
}

export class Warehouse {
  #options;
  #python;
  #method;
  #dir = fs.mkdtempSync(join(tmpdir(), 'callisto-dbt-'));
  #server;
  #answers;
  /** The digest of the base whose database is in `production/`. */
  #built;

  /** `cold` starts the executable for every run, in place of the fork server. */
  constructor({ dbt, cache, cold }) {
    this.#options = { dbt: resolve(dbt), cache, cold };
    this.#python = pythonOf(dbt);
    const versions = `from importlib.metadata import version
print(', '.join(name + ' ' + version(name) for name in ('dbt-core', 'dbt-duckdb', 'duckdb')))`;
    this.versions = execFileSync(this.#python, ['-c', versions], { encoding: 'utf8', env: ENV }).trim();
    this.#method = [this.versions, fs.readFileSync(SERVER, 'utf8'), profileOf(''), BUILD, FIRST_RUN, NEXT_RUN, cold];
    fs.mkdirSync(cache, { recursive: true });
  }

  /** Runs `files` on the database that `base` built, after the new source rows have arrived. */
  async nextRun({ base, data }, files) {
    const path = join(this.#options.cache, `${hash('sha256', JSON.stringify([this.#method, base, data, files]))}.json`);
    if (fs.existsSync(path)) return JSON.parse(fs.readFileSync(path, 'utf8'));
    await this.#start();
    const production = await this.#production(base, data);
    const run = await this.#build(files, NEXT_RUN, production);
    const result = { ...run, relations: await this.#ask('dump', [this.#database('run')]) };
    fs.writeFileSync(`${path}.${process.pid}`, JSON.stringify(result));
    fs.renameSync(`${path}.${process.pid}`, path);
    return result;
  }

  close() {
    this.#server?.stdin.end();
    fs.rmSync(this.#dir, { recursive: true, force: true });
  }

  #database(folder) {
    return join(this.#dir, folder, DATABASE);
  }

  #reset(folder, from) {
    fs.rmSync(join(this.#dir, folder), { recursive: true, force: true });
    if (from) fs.cpSync(join(this.#dir, from), join(this.#dir, folder), { recursive: true });
    else fs.mkdirSync(join(this.#dir, folder));
  }

  async #ask(action, args, warm = false) {
    this.#server.stdin.write(`${JSON.stringify({ action, args, warm })}\n`);
    const { value: line, done } = await this.#answers.next();
    const { value, error } = done ? { error: 'The dbt server ended. Its error is above.' } : JSON.parse(line);
    if (error) throw new Error(error);
    return value;
  }

  async #start() {
    if (this.#server) return;
    writeFiles(this.#dir, { 'profiles.yml': profileOf(this.#database('run')) });
    this.#server = spawn(this.#python, [SERVER], { cwd: this.#dir, env: ENV, stdio: ['pipe', 'pipe', 'inherit'] });
    this.#answers = createInterface({ input: this.#server.stdout })[Symbol.asyncIterator]();
    if (this.#options.cold) return;
    // Two runs in the server itself load what dbt imports and compiles on first use.
    const random = seeded('warm');
    const project = generateProject(random, { everything: true });
    // dbt's static parser starts threads that a fork would wait on for ever, and unit tests and YAML
    // snapshots use it whatever the flag.
    delete project.properties.unit_tests;
    const { config } = project.snapshots.customer_history;
    project.snapshots.customer_history = { config, columns: { '*': '*' }, from: ref('stg_customers') };
    const files = filesOf(project);
    this.#reset('run');
    await this.#ask('execute', [this.#database('run'), generateData(random).first]);
    for (const window of [FIRST_RUN, NEXT_RUN]) await this.#dbt(files, [...window, '--no-static-parser'], true);
  }

  async #production(base, data) {
    const digest = hash('sha256', JSON.stringify([base, data]));
    if (this.#built === digest) return 'production';
    this.#reset('sources');
    await this.#ask('execute', [this.#database('sources'), data.first]);
    const { errors } = await this.#build(base, FIRST_RUN, 'sources');
    if (errors.length > 0) throw new Error(`A generated base does not build: ${JSON.stringify(errors)}`);
    await this.#ask('execute', [this.#database('run'), data.next]);
    this.#reset('production', 'run');
    this.#built = digest;
    return 'production';
  }

  /** A test that fails on data makes dbt skip its children, which could hide an error. So start again without it. */
  async #build(files, window, from) {
    const failedTests = [];
    for (;;) {
      this.#reset('run', from);
      const without = failedTests.flatMap((id) => ['--exclude', id.split('.')[id.startsWith('unit_test.') ? 3 : 2]]);
      const run = await this.#dbt(files, [...window, ...without]);
      if (run.errors.length > 0 || run.failedTests.length === 0) return { ...run, failedTests };
      if (run.failedTests.some((id) => failedTests.includes(id))) throw new Error(`Cannot exclude ${run.failedTests}.`);
      failedTests.push(...run.failedTests);
    }
  }

  #dbt(files, flags, warm = false) {
    const project = join(this.#dir, 'project');
    this.#reset('project');
    writeFiles(project, files);
    const args = [...BUILD, ...flags, '--project-dir', project, '--profiles-dir', this.#dir];
    const { cold, dbt } = this.#options;
    return cold ? this.#ask('buildCold', [dbt, args, join(project, 'target')]) : this.#ask('build', [args], warm);
  }
}
