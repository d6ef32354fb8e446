import { type Asset, distinctBy, type Estate } from '../estate/index.js';
import { Builder } from './assets/builder.js';
import { buildOperations } from './assets/operations.js';
import { type Results, Reuse } from './assets/reuse.js';
import { Warehouse } from './assets/warehouse.js';
import { digestOf } from './cache/digest.js';
import { CachedTree } from './cache/workspace.js';
import { withTestsRendered } from './consumers/rendered-tests.js';
import { unitTests } from './consumers/unit-tests.js';
import { Tables } from './graph/tables.js';
import type { CompileHooks, CompileSettings, FileTree } from './inputs.js';
import { type ProjectOutline, readOutline, reviseOutline } from './outline.js';
import { Renderer } from './passes/renderer.js';
import { idIn } from './project/project.js';
import { readSelectors } from './selection/selectors.js';
import { unanalysedIn } from './unanalysed.js';

/** An estate, and what it takes to compile a nearby revision without starting again. */
export interface Compilation {
  readonly estate: Estate;
  readonly files: FileTree['files'];
  readonly settingsDigest: string;
  /** The files whose content was read as anything but one node's template. */
  readonly sharedFiles: ReadonlySet<string>;
  readonly outline: ProjectOutline;
  readonly results: Results;
}

/** Undefined if a file came or went, or a shared one was edited. */
function editedTemplates(earlier: Compilation, { files }: FileTree): Set<string> | undefined {
  if (files.size !== earlier.files.size) return undefined;
  const edited = new Set<string>();
  for (const [file, id] of files) {
    if (earlier.files.get(file) === id) continue;
    if (!earlier.files.has(file) || earlier.sharedFiles.has(file)) return undefined;
    edited.add(file);
  }
  return edited;
}

/** Renders and analyses what an outline declares. `store` says what becomes of an asset when it is stored. */
export async function buildEstate(
  renderer: Renderer,
  outline: ProjectOutline,
  settings: CompileSettings,
  earlier?: Results,
  store?: (asset: Asset) => Asset,
): Promise<Pick<Compilation, 'estate' | 'results'>> {
  const { workspace } = renderer;
  const { projects, registry, inGraph } = outline;
  const warehouse = new Warehouse(registry, new Tables(registry, settings), inGraph);
  const reuse = new Reuse(warehouse, earlier);
  const builder = new Builder(renderer, warehouse, reuse, store);
  await builder.build();
  const { operations, nodes, problems } = await buildOperations(renderer, warehouse, projects);
  const selection = await readSelectors(workspace, outline);
  const templates = [...outline.nodes, ...outline.disabled, ...nodes];
  const unanalysed = [...outline.switchedOff];
  for (const project of projects)
    unanalysed.push(...(await unanalysedIn(workspace, project, templates, builder.assets)));

  const consumers = [
    ...(await withTestsRendered(renderer, warehouse, reuse, inGraph)),
    ...builder.tests,
    ...(await unitTests(renderer, warehouse, outline.unitTests)),
    ...outline.otherConsumers,
  ];
  const disabled = outline.disabled.flatMap(({ kind, member, uniqueId }) =>
    kind === 'test' ? [] : idIn(member, uniqueId),
  );
  const estate = {
    dialect: settings.dialect,
    projects: projects.map(({ root: { name, dir }, found }) => ({ name, dir, ...found })),
    assets: builder.assets,
    consumers: distinctBy(consumers, ({ id }) => id),
    disabled: [...new Set(disabled.filter((id) => !registry.get(id)))],
    selectors: selection.selectors,
    operations,
    unanalysed,
    problems: distinctBy(
      [...outline.problems, ...problems, ...selection.problems],
      ({ file, line, message }) => `${file}:${line}:${message}`,
    ),
  };
  return { estate, results: reuse.results };
}

/** As `compileEstate`. Any `earlier` compilation gives the same estate; that of a nearby revision gives it sooner. */
export async function compileRevision(
  tree: FileTree,
  settings: CompileSettings,
  hooks: CompileHooks = {},
  earlier?: Compilation,
): Promise<Compilation> {
  const settingsDigest = digestOf(settings);
  const edited = earlier?.settingsDigest === settingsDigest ? editedTemplates(earlier, tree) : undefined;
  if (earlier && edited?.size === 0) return earlier;

  const workspace = new CachedTree(tree, hooks, settings.abandoned);
  const renderer = new Renderer(workspace);
  const revised = earlier && edited && (await reviseOutline(earlier.outline, renderer, edited));
  const outline = revised ?? (await readOutline(renderer, settings));
  const basis = revised && earlier;
  return {
    ...(await buildEstate(renderer, outline, settings, basis?.results)),
    files: tree.files,
    settingsDigest,
    sharedFiles: basis?.sharedFiles ?? workspace.sharedFiles,
    outline,
  };
}

/** Compiles the dbt projects of one revision. Whatever is wrong with the files is in the result, and never thrown. */
export async function compileEstate(tree: FileTree, settings: CompileSettings, hooks?: CompileHooks): Promise<Estate> {
  return (await compileRevision(tree, settings, hooks)).estate;
}
