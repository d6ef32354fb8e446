/** What production has, or does, that decides how a change turns out. */
import { type Asset, dialectOf, type Estate, type Location, type Production } from '../estate/index.js';
import { migrationsIn, onStoredTable, storedTables } from './assets/next-run.js';
import { Memo } from './cache/memo.js';
import type { Compiled } from './cache/snapshot.js';
import { CachedTree } from './cache/workspace.js';
import { buildEstate, type Compilation, compileRevision } from './compile.js';
import type { CompileHooks, CompileSettings, FileTree } from './inputs.js';
import { Renderer } from './passes/renderer.js';
import { isInstalled, isJobFile } from './project/find.js';

/** One side of a change, and what it was compiled from. */
export interface CompiledSide<C extends Compiled = Compilation> {
  readonly compilation: C;
  readonly tree: FileTree;
  readonly settings: CompileSettings;
  readonly hooks?: CompileHooks;
}

export async function compileSide(
  inputs: Omit<CompiledSide, 'compilation'>,
  earlier?: Parameters<typeof compileRevision>[3],
): Promise<CompiledSide> {
  return { ...inputs, compilation: await compileRevision(inputs.tree, inputs.settings, inputs.hooks, earlier) };
}

const workspaceOf = ({ tree, hooks, settings, compilation }: CompiledSide) =>
  new CachedTree(tree, hooks, settings.abandoned, compilation.tracer);

/** The head as its first ordinary run leaves it. Undefined where that is what a fresh build gives. */
async function nextRunOf(base: CompiledSide<Compiled>, head: CompiledSide): Promise<Estate | undefined> {
  const { estate, outline, results, tracer } = head.compilation;
  const tables = storedTables(base.compilation.estate.assets);
  const migrations = migrationsIn(estate);
  const store = (asset: Asset) => onStoredTable(asset, tables, migrations, dialectOf(estate, asset));
  if (estate.assets.every((asset) => store(asset) === asset)) return undefined;
  return buildEstate(new Renderer(workspaceOf(head)), new Memo(tracer, results), outline, head.settings, store);
}

async function switchedOnOf(base: CompiledSide<Compiled>, head: CompiledSide): Promise<Production['switchedOn']> {
  if (base.compilation.switchedOff === head.compilation.switchedOff) return undefined;
  const before = await compileSide({ ...base, settings: { ...base.settings, switchOn: true } }, base.compilation);
  const after = await compileSide({ ...head, settings: { ...head.settings, switchOn: true } }, before.compilation);
  return { base: before.compilation.estate, head: after.compilation.estate, nextRun: await nextRunOf(before, after) };
}

function criteriaIn(text: string): [criterion: string, line: number][] {
  return text
    .split('\n')
    .flatMap((line, index) =>
      [...line.matchAll(/\b(?:tag|path):[\w*-]+(?:[./][\w*-]+)*/g)].map(([it]): [string, number] => [it, index + 1]),
    );
}

/** The workflows, DAGs and scripts are read only when a node moves, or its tags change. */
async function selectedByOf(base: Estate, head: Compilation, workspace: CachedTree): Promise<Map<string, Location>> {
  const placeOf = ({ tags, location }: Asset) => String([tags, location.file]);
  const before = new Map(base.assets.map((asset) => [asset.id, placeOf(asset)]));
  if (head.estate.assets.every((asset) => (before.get(asset.id) ?? placeOf(asset)) === placeOf(asset)))
    return new Map();
  const dbtFiles = new Set(
    head.outline.projects.flatMap(({ members }) =>
      members.flatMap(({ contents }) => contents.properties.map(({ file }) => file)),
    ),
  );
  const files = workspace
    .under('.')
    .filter(
      (file) => isJobFile(file) && !isInstalled(file) && !dbtFiles.has(file) && !/(^|\/)selectors\.yml$/.test(file),
    );
  const outcomes = await workspace.derive('selection criteria', files, (text) => ({ value: criteriaIn(text) }));
  return new Map(
    [...outcomes].flatMap(([file, outcome]) =>
      'value' in outcome ? outcome.value.map(([criterion, line]) => [criterion, { file, line }] as const) : [],
    ),
  );
}

export async function productionOf(base: CompiledSide<Compiled>, head: CompiledSide): Promise<Production> {
  return {
    nextRun: await nextRunOf(base, head),
    switchedOn: await switchedOnOf(base, head),
    selectedBy: await selectedByOf(base.compilation.estate, head.compilation, workspaceOf(head)),
  };
}
