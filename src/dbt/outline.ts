import { type Consumer, distinctBy, type Problem, type Unanalysed } from '../estate/index.js';
import { isSwitchable, switchedOff } from './assets/untaken.js';
import { analyses } from './consumers/analyses.js';
import { exposures } from './consumers/exposures.js';
import { ExpressionColumns } from './consumers/expressions.js';
import { genericTests } from './consumers/generic-tests.js';
import { enabledEntries, type ConfiguredEntry, type Listed, type ProjectContext } from './consumers/reads.js';
import { SemanticLayer } from './consumers/semantic-layer.js';
import { withoutDuplicates, withRelationClashes } from './graph/admit.js';
import { Registry } from './graph/registry.js';
import type { CompileSettings } from './inputs.js';
import { nameNode } from './passes/names.js';
import { parseNodes } from './passes/parse.js';
import type { Renderer } from './passes/renderer.js';
import { isEnabled, ProjectConfig } from './project/config.js';
import { Declarer } from './project/declare.js';
import type { Declared, Node, Parsed } from './project/node.js';
import type { DbtProject } from './project/project.js';
import { readProjects } from './project/projects.js';
import { foreignKeyFaults, validateProject } from './validation/index.js';

/** All that is known of a revision before any query is rendered. */
export interface ProjectOutline {
  readonly projects: readonly DbtProject[];
  readonly declared: readonly Declared[];
  readonly nodes: readonly Node[];
  readonly disabled: readonly Parsed[];
  readonly registry: Registry;
  readonly inGraph: readonly Listed[];
  readonly unitTests: readonly ConfiguredEntry[];
  readonly otherConsumers: readonly Consumer[];
  readonly switchedOff: readonly Unanalysed[];
  readonly problems: readonly Problem[];
}

interface Loaded {
  readonly project: DbtProject;
  readonly config: ProjectConfig;
  readonly declared: readonly Declared[];
  readonly nodes: readonly Node[];
  readonly disabled: readonly Parsed[];
}

async function load(renderer: Renderer, project: DbtProject, problems: Problem[]): Promise<Loaded> {
  const config = new ProjectConfig(project);
  const declared = await new Declarer(renderer.workspace, project, config, problems).declare();
  const parsed = await parseNodes(renderer, declared);
  const on = parsed.filter((node) => isEnabled(node.config));
  const switchable = project.settings.switchOn
    ? parsed.filter((node) => !isEnabled(node.config) && isSwitchable(node))
    : [];
  // One engine's model may share its name with another's.
  const added = distinctBy(switchable, ({ uniqueId }) => uniqueId, new Set(on.map(({ uniqueId }) => uniqueId)));
  const enabled = withoutDuplicates([...on, ...added]);
  const nodes = withRelationClashes(enabled.map((node) => nameNode(renderer, node, problems)));
  for (const problem of await validateProject(renderer.workspace, project, parsed)) problems.push(problem);
  return {
    project,
    config,
    declared,
    nodes,
    disabled: parsed.filter((node) => !isEnabled(node.config) && !added.includes(node)),
  };
}

/** The consumers that templates see in `graph`. */
function listedConsumers(context: ProjectContext): Listed[] {
  const semantics = new SemanticLayer(context);
  const nodes = context.registry.nodes.filter(({ project }) => project === context.project);
  const tests = nodes.flatMap((node) => genericTests(context, node));
  return [...exposures(context, semantics), ...semantics.consumers(), ...tests];
}

export async function readOutline(renderer: Renderer, settings: CompileSettings): Promise<ProjectOutline> {
  const { workspace } = renderer;
  const problems: Problem[] = [];
  const loaded: Loaded[] = [];
  const projects = await readProjects(workspace, settings, problems);
  for (const project of projects) loaded.push(await load(renderer, project, problems));

  const nodes = loaded.flatMap((one) => one.nodes);
  const disabled = loaded.flatMap((one) => one.disabled);
  const registry = new Registry(projects, nodes, disabled);
  problems.push(...foreignKeyFaults(registry));
  const context = loaded.map(({ project, config }) => {
    const expressions = new ExpressionColumns(workspace.cache, project.settings.dialect);
    return { project, config, registry, expressions, problems };
  });
  const otherConsumers: Consumer[] = [];
  for (const each of context) otherConsumers.push(...(await analyses(renderer, each)));
  return {
    projects,
    declared: loaded.flatMap(({ declared }) => declared),
    nodes,
    disabled,
    registry,
    inGraph: context.flatMap(listedConsumers),
    unitTests: context.flatMap((each) => enabledEntries(each, 'unit_tests')),
    otherConsumers,
    switchedOff: switchedOff(renderer, disabled),
    problems,
  };
}

/** What the rest of an outline can tell of a node's template. */
function outwardFace({ config, relation, references, problems, parseFailure, parseGuessed }: Node): string {
  const unplaced = references.map((reference) => ({ ...reference, line: 0 }));
  return JSON.stringify([config, relation, unplaced, problems, parseFailure, parseGuessed]);
}

/** The outline after edits to nodes' templates. Undefined if they reach further, as a new `ref` or `config` does. */
export async function reviseOutline(
  outline: ProjectOutline,
  renderer: Renderer,
  edited: ReadonlySet<string>,
): Promise<ProjectOutline | undefined> {
  const stale = outline.declared.filter(({ location }) => edited.has(location.file));
  const nodes = [...outline.nodes];
  const positions = new Map(nodes.map(({ location }, index) => [location, index]));
  for (const parsed of await parseNodes(renderer, stale)) {
    const index = positions.get(parsed.location) ?? -1;
    const before = nodes[index];
    if (!before || !isEnabled(parsed.config)) return undefined;
    const after = nameNode(renderer, parsed, []);
    if (outwardFace(after) !== outwardFace(before)) return undefined;
    nodes[index] = after;
  }
  const registry = new Registry(outline.projects, nodes, outline.disabled);
  return { ...outline, nodes, registry };
}
