/** The endless, repeatable series of pull requests that a seed stands for. */
import { seeded } from '../seeded.mjs';
import { generateData } from './data.mjs';
import { config, contracts, properties, tests } from './edits/settings.mjs';
import { columns, logic, refactors, twoPart } from './edits/sql.mjs';
import { incremental, seeds, snapshots } from './edits/stored.mjs';
import { hooks, macros, vars } from './edits/templates.mjs';
import { Unsuited } from './edits/tools.mjs';
import { generateProject } from './generate.mjs';
import { filesOf } from './render.mjs';

const EDITS_PER_PROJECT = 20;
const FAMILIES = {
  'SQL logic': logic,
  'Columns and models': columns,
  Refactors: refactors,
  'Two-part edits': twoPart,
  Incremental: incremental,
  Snapshots: snapshots,
  Seeds: seeds,
  Hooks: hooks,
  Macros: macros,
  Vars: vars,
  Config: config,
  Properties: properties,
  'Contracts and versions': contracts,
  Tests: tests,
};
export const KINDS = Object.entries(FAMILIES).flatMap(([family, edits]) =>
  Object.entries(edits).map(([kind, edit]) => ({ family, kind, edit })),
);

function edited(project, edit, random) {
  const copy = structuredClone(project);
  try {
    edit(copy, random);
    return copy;
  } catch (error) {
    if (error instanceof Unsuited) return project;
    throw error;
  }
}

/** Yields `{ number, family, kind, base, head, data }`. Each project takes the least used kinds that suit it. */
export function* cases(seed) {
  const uses = new Map(KINDS.map((kind) => [kind, 0]));
  let number = 0;
  for (let index = 0; ; index++) {
    const random = seeded(`dbt ${seed} ${index}`);
    const project = generateProject(random);
    const [base, data] = [filesOf(project), generateData(random)];
    const queue = KINDS.map((kind) => ({ kind, rank: uses.get(kind) * 1e6 + random.between(0, 999_999) }));
    const last = number + EDITS_PER_PROJECT;
    for (const { kind } of queue.sort((a, b) => a.rank - b.rank)) {
      const head = filesOf(edited(project, kind.edit, random));
      if (Object.keys({ ...base, ...head }).every((path) => base[path] === head[path])) continue;
      uses.set(kind, uses.get(kind) + 1);
      yield { number: ++number, family: kind.family, kind: kind.kind, base, head, data };
      if (number === last) break;
    }
  }
}
