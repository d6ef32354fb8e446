import type { Consumer, Estate, Problem } from '../estate/index.js';
import { Builder } from './assets/builder.js';
import { projectMachinery } from './assets/machinery.js';
import { Warehouse } from './assets/warehouse.js';
import { Workspace } from './cache/workspace.js';
import { exposures } from './consumers/exposures.js';
import { ExpressionColumns } from './consumers/expressions.js';
import { genericTests } from './consumers/generic-tests.js';
import type { Listed, Surroundings } from './consumers/reads.js';
import { SemanticLayer } from './consumers/semantic-layer.js';
import { unitTests } from './consumers/unit-tests.js';
import { distinctAcrossProjects, withoutDuplicates, withRelationClashes } from './graph/admit.js';
import { Registry } from './graph/registry.js';
import { Tables } from './graph/tables.js';
import type { CompileHooks, CompileSettings, FileTree } from './inputs.js';
import { nameNode } from './passes/names.js';
import { parseNodes } from './passes/parse.js';
import { Renderer } from './passes/renderer.js';
import { isEnabled, ProjectConfig } from './project/config.js';
import { Declarer } from './project/declare.js';
import { findProjects } from './project/find.js';
import type { Node, Parsed } from './project/node.js';
import { readProject, type Project } from './project/project.js';

interface Loaded {
  readonly project: Project;
  readonly config: ProjectConfig;
  readonly nodes: readonly Node[];
  readonly disabled: readonly Parsed[];
}

async function load(renderer: Renderer, project: Project, problems: Problem[]): Promise<Loaded> {
  const config = new ProjectConfig(project);
  const declared = await new Declarer(renderer.workspace, project, config, problems).declare();
  const parsed = await parseNodes(renderer, declared);
  const enabled = withoutDuplicates(parsed.filter((node) => isEnabled(node.config)));
  const nodes = withRelationClashes(enabled.map((node) => nameNode(renderer, node, problems)));
  return { project, config, nodes, disabled: parsed.filter((node) => !isEnabled(node.config)) };
}

/** The consumers that YAML alone describes. */
function declaredConsumers(surroundings: Surroundings): { inGraph: Listed[]; others: Consumer[] } {
  const semantics = new SemanticLayer(surroundings);
  const nodes = surroundings.registry.nodes.filter(({ project }) => project === surroundings.project);
  const tests = nodes.flatMap((node) => genericTests(surroundings, node));
  return {
    inGraph: [...exposures(surroundings, semantics), ...semantics.consumers(), ...tests],
    others: unitTests(surroundings),
  };
}

function distinctBy<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const seen = new Set<string>();
  return items.filter((item) => seen.size < seen.add(keyOf(item)).size);
}

/** Compiles the dbt projects of one revision. Whatever is wrong with the files is in the result, and never thrown. */
export async function compileEstate(
  tree: FileTree,
  settings: CompileSettings,
  hooks: CompileHooks = {},
): Promise<Estate> {
  const workspace = new Workspace(tree, hooks, settings.abandoned);
  const renderer = new Renderer(workspace);
  const problems: Problem[] = [];
  const loaded: Loaded[] = [];
  for (const dir of findProjects(tree, settings.dirs)) {
    const project = await readProject(workspace, dir, settings, problems);
    if (project) loaded.push(await load(renderer, project, problems));
  }

  const projects = loaded.map(({ project }) => project);
  const disabled = loaded.flatMap((one) => one.disabled);
  const registry = new Registry(projects, distinctAcrossProjects(loaded.flatMap(({ nodes }) => nodes)), disabled);
  const expressions = new ExpressionColumns(workspace.cache, settings.dialect);
  const declared = loaded.map(({ project, config }) =>
    declaredConsumers({ project, config, registry, expressions, problems }),
  );
  const inGraph = declared.flatMap((one) => one.inGraph);

  const builder = new Builder(renderer, new Warehouse(registry, new Tables(registry, settings), inGraph), expressions);
  await builder.build();

  const consumers = [
    ...inGraph.map(({ consumer }) => consumer),
    ...builder.tests,
    ...declared.flatMap(({ others }) => others),
  ];
  const disabledIds = disabled.filter(({ kind, uniqueId }) => kind !== 'test' && !registry.get(uniqueId));
  return {
    dialect: settings.dialect,
    projects: projects.map(({ root: { name, dir } }) => ({ name, dir })),
    assets: builder.assets,
    consumers: distinctBy(consumers, ({ id }) => id),
    disabled: [...new Set(disabledIds.map(({ uniqueId }) => uniqueId))],
    unanalysed: projects.flatMap((project) => projectMachinery(workspace, project)),
    problems: distinctBy(problems, ({ file, line, message }) => `${file}:${line}:${message}`),
  };
}
