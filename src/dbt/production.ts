/** What production has, or does, that decides how a change turns out. */
import type { Asset, Estate, Location, Production } from '../estate/index.js';
import { onStoredTable, storedTables } from './assets/next-run.js';
import { Workspace } from './cache/workspace.js';
import { buildEstate, type Compilation } from './compile.js';
import type { CompileHooks, CompileSettings, FileTree } from './inputs.js';
import { Renderer } from './passes/renderer.js';
import { isInstalled, isJobFile } from './project/find.js';

/** The head as its first ordinary run leaves it. Undefined where that is what a fresh build gives. */
async function nextRunOf(base: Estate, head: Compilation, workspace: Workspace, settings: CompileSettings) {
  const tables = storedTables(base.assets);
  const store = (asset: Asset) => onStoredTable(asset, tables, settings.dialect);
  if (head.estate.assets.every((asset) => store(asset) === asset)) return undefined;
  return (await buildEstate(new Renderer(workspace), head.outline, settings, head.results, store)).estate;
}

function tagsSelectedIn(text: string): [tag: string, line: number][] {
  return text
    .split('\n')
    .flatMap((line, index) =>
      [...line.matchAll(/\btag:([\w*-]+(?:\.[\w*-]+)*)/g)].map(([, tag = '']): [string, number] => [tag, index + 1]),
    );
}

/** The workflows, DAGs and scripts are read only when a node's tags change. */
async function selectedTagsOf(base: Estate, head: Compilation, workspace: Workspace): Promise<Map<string, Location>> {
  const before = new Map(base.assets.map(({ id, tags }) => [id, String(tags)]));
  if (head.estate.assets.every(({ id, tags }) => (before.get(id) ?? String(tags)) === String(tags))) return new Map();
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
  const outcomes = await workspace.derive('selected tags', files, (text) => ({ value: tagsSelectedIn(text) }));
  return new Map(
    [...outcomes].flatMap(([file, outcome]) =>
      'value' in outcome ? outcome.value.map(([tag, line]) => [tag, { file, line }] as const) : [],
    ),
  );
}

/** The arguments after `head` are those that it was compiled with. */
export async function productionOf(
  base: Estate,
  head: Compilation,
  tree: FileTree,
  settings: CompileSettings,
  hooks?: CompileHooks,
): Promise<Production> {
  const workspace = new Workspace(tree, hooks, settings.abandoned);
  return {
    nextRun: await nextRunOf(base, head, workspace, settings),
    selectedTags: await selectedTagsOf(base, head, workspace),
  };
}
