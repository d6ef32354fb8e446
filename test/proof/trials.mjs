/** Generates, mutates, builds and grades. The test passes in Callisto's sources, and the benchmark its build. */
import { hash } from 'node:crypto';
import { generateProject } from './generate.mjs';
import { grade, realEffect } from './grade.mjs';
import { mutate } from './mutate.mjs';
import { randomFrom } from './random.mjs';
import { filesOf } from './render.mjs';
import { Warehouse } from './warehouse.mjs';

const target = { name: 'prod', database: 'db', schema: 'main' };
const SETTINGS = { dirs: ['.'], dialect: 'duckdb', target, vars: {}, env: {} };
/** Every mutation runs on the first few data sets, and on more while a reported difference has not shown. */
const [FEWEST_DATA_SETS, MOST_DATA_SETS] = [2, 33];
const ROW_LIMIT = 150;

const treeOf = (files) => ({
  files: new Map(Object.entries(files).map(([path, text]) => [path, hash('sha1', text)])),
  read: async (paths) => new Map(paths.map((path) => [path, files[path]])),
});

async function gradeModels(warehouse, head, impact) {
  const said = new Map(impact.models.map((model) => [model.name, model]));
  const builds = [];
  for (;;) {
    builds.push([await warehouse.before(builds.length), await warehouse.after(head, builds.length)]);
    if (builds.length < FEWEST_DATA_SETS) continue;
    const models = [...builds[0][0].keys()].map((name) => {
      const runs = builds.map(([before, after]) => [before.get(name), after.get(name) ?? { columns: [], rows: [] }]);
      const deleted = !builds[0][1].has(name);
      const right = deleted && said.get(name)?.presence === 'deleted';
      return {
        name,
        runs,
        said: said.get(name),
        grade: deleted ? (right ? 'right' : 'missed') : grade(runs, said.get(name)),
      };
    });
    if (builds.length === MOST_DATA_SETS || models.every((model) => model.grade !== 'overstated')) return models;
  }
}

function describe(title, models, before, after) {
  const wrong = models
    .filter((model) => model.grade !== 'right')
    .map(({ name, grade, runs, said }) => {
      const report = JSON.stringify(said, ['fails', 'unknown', 'rows', 'values', 'added', 'removed']);
      return `${name} ${grade}\n  real ${JSON.stringify(realEffect(runs))}\n  said ${report}`;
    });
  const files = Object.keys({ ...before, ...after })
    .filter((path) => path.startsWith('models/') || before[path] !== after[path])
    .map(
      (path) => `--- ${path}\n${before[path]}${before[path] === after[path] ? '' : `\n+++ becomes\n${after[path]}`}`,
    );
  return [title, ...wrong, ...files].join('\n');
}

/** Yields `{ family, kind, grades, describe }` for each mutation, without end. */
export async function* trials({ compileEstate, compareEstates }, firstSeed, mutationsPerProject) {
  for (let seed = firstSeed; ; seed++) {
    const base = generateProject(seed);
    const warehouse = await Warehouse.open(base);
    try {
      // An empty model hides every difference, and a huge one is slow.
      if ([...(await warehouse.before(0)).values()].some(({ rows }) => rows.length === 0 || rows.length > ROW_LIMIT))
        continue;
      const before = filesOf(base);
      const estate = await compileEstate(treeOf(before), SETTINGS);
      const random = randomFrom(-seed);
      for (let count = 0; count < mutationsPerProject; count++) {
        const { family, kind, project } = mutate(base, random);
        const after = filesOf(project);
        const impact = compareEstates(estate, await compileEstate(treeOf(after), SETTINGS));
        const models = await gradeModels(warehouse, project, impact);
        yield {
          family,
          kind,
          grades: new Set(models.map((model) => model.grade)),
          describe: () => describe(`Project ${seed}, mutation ${count}: ${kind}`, models, before, after),
        };
      }
    } finally {
      warehouse.close();
    }
  }
}
