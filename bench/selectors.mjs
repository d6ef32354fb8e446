// Checks the printed commands and the reading of selectors.yml against `dbt ls`, on projects with awkward names.
// Usage: node bench/selectors.mjs PATH_OF_DBT [--projects 20] [--seed 1]. That dbt needs the DuckDB adapter.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { CachedTree } from '../dist/dbt/cache/workspace.js';
import { compileRevision } from '../dist/dbt/index.js';
import { readSelectors } from '../dist/dbt/selection/selectors.js';
import { isBuilt, isEphemeral } from '../dist/estate/index.js';
import { buildCommands } from '../dist/impact/commands.js';
import { seeded } from './seeded.mjs';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { projects: { type: 'string', default: '20' }, seed: { type: 'string', default: '1' } },
});
if (positionals.length !== 1) throw new Error('Give the path of a dbt that has the DuckDB adapter.');

const PLAIN = ['orders', 'a', 'b', 'x', 'shop', 'kit', 'raw', 'marts', 'v1', 'log', 'items'];
const AWKWARD = "a,b|a-b|a b|tag:daily|a+|a+1|1+a|@a|*|a?|[x]|a.b|x.sql|shop.a|-a|it's|é|orders.v1".split('|');
const FOLDERS = [
  '',
  '',
  'orders/',
  'a/',
  'a/b/',
  'shop/',
  'kit/',
  'marts/',
  'marts/orders/',
  'a.b/',
  'my dir/',
  '[x]/',
];
const CRITERIA = `tag:daily tag:d* tag:hourly orders a a.b shop.marts marts.* *.orders kit fqn:* items items.v1 items_v2
  path:models path:models/marts models/a/ path:models/*/orders path:* path:**/a.sql path:models/** path:models/items.yml
  file:orders a.sql package:kit package:this config.materialized:view config.materialized:incremental config.tags:daily
  config.meta.on:true resource_type:seed resource_type:test source:raw source:shop.raw.* exposure:board version:latest
  version:old version:none access:protected test_type:generic shop.kept`.split(/\s+/);

function project(random) {
  const { pick, chance, between } = random;
  const files = {
    'dbt_project.yml': 'name: shop\nprofile: shop\nflags: {require_resource_names_without_spaces: false}',
    'profiles.yml': "shop: {target: prod, outputs: {prod: {type: duckdb, path: ':memory:'}}}",
    'packages.yml': 'packages: [{local: dbt_packages/kit}]',
    'dbt_packages/kit/dbt_project.yml': 'name: kit',
    'models/sources.yml': 'sources: [{name: raw, tables: [{name: orders}]}]',
  };
  const taken = new Set(['shop.items', 'kit.items']);
  const inputs = ["source('raw', 'orders')"];
  const fresh = (pkg, names) => {
    const name = pick(names);
    return taken.size < taken.add(`${pkg}.${name}`).size ? name : undefined;
  };
  const query = () => (chance(0.7) ? `select id from {{ ${pick(inputs)} }}` : 'select 1 as id');
  const config = (more) =>
    `{{ config(alias='t${taken.size}', tags=['${pick(['daily', 'hourly', 'x'])}'], meta={'on': ${pick(['true', 'false'])}}, ${more}) }}`;
  const snapshot = { strategy: 'check', unique_key: 'id', check_cols: 'all' };
  for (let count = 0; count < 24; count++) {
    const pkg = chance(0.25) ? 'kit' : 'shop';
    const kind = pick(['model', 'model', 'model', 'model', 'model', 'seed', 'block', 'yaml']);
    const name = fresh(pkg, kind === 'block' || chance(0.5) ? PLAIN : AWKWARD);
    if (!name) continue;
    const place = (top) => `${pkg === 'kit' ? 'dbt_packages/kit/' : ''}${top}/${pick(FOLDERS)}`;
    if (kind === 'model') {
      const materialized = pick(['view', 'table', 'incremental', 'incremental', 'ephemeral']);
      files[`${place('models')}${name}.sql`] = config(`materialized='${materialized}'`) + query();
    } else if (kind === 'seed') {
      // Its relation is its name, which the other package must not take.
      if (!fresh('seeds', [name])) continue;
      files[`${place('seeds')}${name}.csv`] = 'id\n1\n';
    } else if (kind === 'block') {
      const file = `${pkg === 'kit' ? 'dbt_packages/kit/' : ''}snapshots/${pick(['orders', 'a', 'kept'])}.sql`;
      const settings = config("strategy='check', unique_key='id', check_cols='all'");
      files[file] = `${files[file] ?? ''}{% snapshot ${name} %}${settings}${query()}{% endsnapshot %}\n`;
    } else {
      const file = `${place('snapshots')}${pick(['kept', 'snapshots', 'a'])}.yml`;
      const entry = { name, relation: pick(inputs), config: { ...snapshot, alias: `t${taken.size}` } };
      files[file] = `${files[file] ?? 'snapshots:\n'}  - ${JSON.stringify(entry)}\n`;
    }
    inputs.push(`ref('${pkg}', ${JSON.stringify(name)})`);
  }
  for (const v of [1, 2]) files[`models/${pick(FOLDERS)}items_v${v}.sql`] = query();
  const tests = [{ relationships: { arguments: { to: pick(inputs), field: 'id' } } }];
  files['models/items.yml'] = JSON.stringify({
    models: [{ name: 'items', versions: [{ v: 1 }, { v: 2 }], columns: [{ name: 'id', data_tests: tests }] }],
    exposures: [{ name: 'board', type: 'dashboard', owner: { name: 'x' }, depends_on: [pick(inputs)] }],
  });
  files[`tests/${pick(FOLDERS)}${pick(PLAIN)}.sql`] = query();

  const definition = (depth, index) => {
    const several = () => Array.from({ length: between(1, 3) }, () => definition(depth + 1, index));
    if (depth < 2 && chance(0.5))
      return {
        [pick(['union', 'union', 'intersection'])]: [...several(), ...(chance(0.4) ? [{ exclude: several() }] : [])],
      };
    if (index > 0 && chance(0.1)) return { method: 'selector', value: `s${between(0, index - 1)}` };
    const text = pick(CRITERIA);
    const [method, value] = text.split(':');
    if (!value || chance(0.5))
      return chance(0.1)
        ? `@${text}`
        : pick(['', '', '+', '1+']) + text + pick(['', '', '+', '1+'].map((it) => [...it].reverse().join('')));
    if (chance(0.3)) return { [method]: value };
    return { method, value, parents: chance(0.3), children: chance(0.3), children_depth: between(0, 2) };
  };
  const selectors = Array.from({ length: 8 }, (_, index) => ({ name: `s${index}`, definition: definition(0, index) }));
  return { ...files, 'selectors.yml': JSON.stringify({ selectors }) };
}

/** Each check has the arguments for `dbt ls`, and says what is wrong with the ids that it lists. */
async function checksOf(files, random, counts) {
  const tree = {
    files: new Map(Object.entries(files)),
    read: async (paths) => new Map(paths.map((path) => [path, files[path]])),
  };
  const target = { name: 'prod', database: 'memory', schema: 'main' };
  const { estate, outline } = await compileRevision(tree, {
    dirs: ['.'],
    dialect: 'duckdb',
    target,
    vars: {},
    env: {},
  });
  const runnable = estate.assets.filter((asset) => isBuilt(asset) && !isEphemeral(asset));
  const ids = new Set(runnable.map(({ id }) => id));
  const differences = (listed, meant) => [
    ...listed.filter((id) => !meant.includes(id)).map((id) => `also ${id}`),
    ...meant.filter((id) => !listed.includes(id)).map((id) => `not ${id}`),
  ];
  const checks = [];
  const plan = (chosen, refreshed) => {
    const { commands, unselectable } = buildCommands(estate, chosen, new Set(refreshed));
    counts.plans++;
    if (unselectable) return void counts.withheld++;
    const selections = commands.map((line) =>
      line.replace(/^dbt build | --(full-refresh|indirect-selection \w+)/g, ''),
    );
    const judge = (lists) => {
      const step = (id) => lists.findIndex((list) => list.includes(id));
      // Only `+` may bring in tests, exposures and ephemeral models.
      const listed = lists.flatMap((list, at) =>
        /\+'?( |$)/.test(selections[at]) ? list.filter((id) => ids.has(id)) : list,
      );
      const meant = chosen.map(({ id }) => id);
      const latest = new Map();
      const wrong = differences(listed, meant);
      if (listed.length > new Set(listed).size) wrong.push('built twice');
      for (const { id, parents, build } of estate.assets) {
        const after = Math.max(-1, ...parents.map((parent) => latest.get(parent)));
        latest.set(id, Math.max(after, meant.includes(id) ? step(id) : -1));
        if (!meant.includes(id)) continue;
        if (step(id) < after) wrong.push(`${id} before its parent`);
        if (
          build.materialized === 'incremental' &&
          commands[step(id)]?.endsWith('--full-refresh') !== refreshed.includes(id)
        )
          wrong.push(`${id} wrongly refreshed or spared`);
      }
      return wrong;
    };
    checks.push({ selections, judge });
  };
  for (const asset of runnable) plan([asset], []);
  for (const share of [0, 0, 0.5, 0.5]) {
    const chosen = runnable.filter(() => random.chance(0.8));
    const refreshed = chosen.filter(({ build }) => build.materialized === 'incremental' && random.chance(share));
    plan(
      chosen,
      refreshed.map(({ id }) => id),
    );
  }
  const { selectors, problems } = await readSelectors(new CachedTree(tree), outline);
  if (problems.length > 0) checks.push({ selections: [], judge: () => problems.map(({ message }) => message) });
  for (const { name, selects, unevaluated } of selectors) {
    counts[unevaluated ? 'unevaluated' : 'selectors']++;
    const judge = ([listed]) => differences(...[listed, selects].map((list) => list.filter((id) => ids.has(id))));
    if (!unevaluated) checks.push({ selections: [`--selector ${name}`], judge });
  }
  return checks;
}

const folder = mkdtempSync(join(tmpdir(), 'callisto-selectors-'));
const counts = { projects: 0, refused: 0, plans: 0, withheld: 0, selectors: 0, unevaluated: 0, wrong: 0 };
const trials = [];
for (let seed = Number(options.seed); counts.projects < Number(options.projects); seed++, counts.projects++) {
  const random = seeded(seed);
  const [files, dir] = [project(random), join(folder, String(seed))];
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  const checks = await checksOf(files, random, counts);
  trials.push({ dir, checks, selections: checks.flatMap(({ selections }) => selections) });
}

const [jobs, answers] = [join(folder, 'jobs.json'), join(folder, 'answers.json')];
writeFileSync(jobs, JSON.stringify(trials));
// The Python of dbt's environment lies beside it.
execFileSync(
  join(dirname(positionals[0]), 'python'),
  [fileURLToPath(new URL('selectors-dbt.py', import.meta.url)), jobs, answers],
  { stdio: ['ignore', 'ignore', 'inherit'], env: { ...process.env, DO_NOT_TRACK: '1' } },
);
for (const [index, { refused, listed }] of JSON.parse(readFileSync(answers, 'utf8')).entries()) {
  const { dir, checks } = trials[index];
  if (refused !== undefined) {
    counts.refused++;
    console.error(`${dir}: dbt refused it: ${refused}`);
    continue;
  }
  for (const { selections, judge } of checks) {
    const lists = listed.splice(0, selections.length);
    const wrong = lists.includes(null) ? ['dbt failed'] : judge(lists);
    if (wrong.length === 0) continue;
    counts.wrong++;
    console.error(`${dir}: ${selections.join('; ')}: ${wrong.join(', ')}`);
  }
}
console.log(JSON.stringify(counts));
if (counts.wrong + counts.refused > 0) process.exitCode = 1;
else rmSync(folder, { recursive: true });
