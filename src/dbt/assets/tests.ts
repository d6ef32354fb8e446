import type { Location } from '../../estate/index.js';
import { isDropped } from '../consumers/reads.js';
import { singularTest } from '../consumers/singular-test.js';
import type { Renderer } from '../passes/renderer.js';
import type { Node } from '../project/node.js';
import { earlyProblems, renderBranch } from './branch.js';
import type { Built, Reuse } from './reuse.js';
import type { Warehouse } from './warehouse.js';

async function buildSingularTest(renderer: Renderer, warehouse: Warehouse, node: Node): Promise<Built> {
  const { registry } = warehouse;
  if (isDropped(registry, node, node.references)) return { tables: [], consulted: [] };
  const branch = await renderBranch(renderer, warehouse, node);
  const early = earlyProblems(warehouse, node, branch.analysed !== undefined);
  // The run pass may be certain of a reference that the parse pass could only suspect.
  const problems = [...branch.problems.filter(({ severity }) => severity === 'fault'), ...early, ...branch.problems];
  const test = singularTest(node, registry.parentsOf(node), branch, problems);
  return { test, tables: branch.analysed?.analysis.tables ?? [], consulted: [] };
}

/** Renders the tests, once every asset has been built. */
export async function* buildTests(
  renderer: Renderer,
  warehouse: Warehouse,
  reuse: Reuse,
): AsyncGenerator<[place: { readonly location: Location }, built: Built]> {
  for (const node of warehouse.registry.nodes.filter(({ kind }) => kind === 'test'))
    yield [node, await reuse.orBuild(node, () => buildSingularTest(renderer, warehouse, node))];
}
