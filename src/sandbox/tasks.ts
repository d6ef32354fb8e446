// Past dbt's index, which would load the validators of dbt's artifacts.
import { CachedTree } from '../dbt/cache/workspace.js';
import type { Compilation } from '../dbt/compile.js';
import type { Cache, CompileHooks, FileTree } from '../dbt/index.js';
import { compileSide, productionOf } from '../dbt/production.js';
import { codePaths, foldersRead } from '../dbt/project/declarations.js';
import { findProjects, isInside } from '../dbt/project/find.js';
import { pastProfiles, readProfiles, withProfiles } from '../dbt/project/profiles.js';
import { readProjects, shiftedOwners } from '../dbt/project/projects.js';
import type { Asset } from '../estate/index.js';
import { compareEstates, jobChanges, ownChanges } from '../impact/index.js';
import type { TaskResults, TaskTree, Side, Task, TaskKind } from './protocol.js';
import type { Reporter } from './reporter.js';
import { earlierStates, statesOf } from './states.js';

/** All that a task can reach. */
export interface TaskHost {
  readonly cache: Cache & { flush(): void };
  readonly read: (side: Side, paths: readonly string[]) => ReturnType<FileTree['read']>;
  readonly reporter: Pick<Reporter, 'startWork' | 'endWork' | 'progress'>;
  /** The last review's base, which the next one is likely to share. */
  readonly memory: { base?: Compilation };
}

/** Plans are most of an estate's size, and mean nothing outside the analysis. */
function withoutInternals(asset: Asset, keepSql: boolean): Asset {
  if (asset.definition.kind !== 'query') return asset;
  const sql = keepSql ? asset.definition.full.sql : '';
  return { ...asset, definition: { kind: 'query', full: { sql, lines: [] } } };
}

/** Each read costs the supervisor a git process, so a few small files that every review needs are worth caching. */
function withCachedTexts(tree: FileTree, cache: Cache): FileTree {
  const keyOf = (file: string) => `source:${tree.files.get(file)}`;
  async function read(paths: readonly string[]): ReturnType<FileTree['read']> {
    const known = paths.flatMap((file) => {
      const text = cache.get(keyOf(file));
      return typeof text === 'string' ? [[file, text] as const] : [];
    });
    if (known.length === paths.length) return new Map(known);
    const texts = await tree.read(paths);
    for (const [file, text] of texts) if (typeof text === 'string') cache.set(keyOf(file), text);
    return texts;
  }
  return { ...tree, read };
}

export async function perform(task: Task, { cache, read, reporter, memory }: TaskHost): Promise<TaskResults[TaskKind]> {
  const treeOf = (side: Side, { files }: TaskTree): FileTree => ({ files, read: (paths) => read(side, paths) });

  async function flushed<T>(work: Promise<T>): Promise<T> {
    const result = await work;
    reporter.endWork();
    cache.flush();
    return result;
  }

  const hooksOf = (side: Side): CompileHooks => ({
    cache,
    onWork: (file) => reporter.startWork({ side, file }),
    onWorkEnd: () => reporter.endWork(),
    onProgress: (stage, done, total) => reporter.progress({ side, stage, done, total }),
  });
  const workspaceOf = (side: Side) => new CachedTree(treeOf(side, task[side]), hooksOf(side), task[side].abandoned);

  /** The base's profiles serve both sides of a review, so that a change never decides how it is judged. */
  async function reviewedProfiles() {
    const base = workspaceOf('base');
    return readProfiles(
      workspaceOf('head'),
      { ...task.settings, profiles: await readProfiles(base, task.settings) },
      base,
    );
  }

  let reviewed: ReturnType<typeof reviewedProfiles> | undefined;
  function profilesFor(side: Side) {
    if (task.kind === 'impact') return (reviewed ??= reviewedProfiles());
    return (task.kind === 'states' || task.kind === 'step' ? pastProfiles : readProfiles)(
      workspaceOf(side),
      task.settings,
    );
  }

  async function compileFor(
    side: Side,
    revision: TaskTree,
    earlier?: Compilation,
    packageOwners?: Record<string, string>,
  ) {
    const { abandoned, unavailablePackages } = revision;
    const settings = {
      ...withProfiles(task.settings, await profilesFor(side)),
      abandoned,
      unavailablePackages,
      packageOwners,
    };
    return flushed(compileSide({ tree: treeOf(side, revision), settings, hooks: hooksOf(side) }, earlier));
  }

  const compile = async (...args: Parameters<typeof compileFor>) => (await compileFor(...args)).compilation;

  switch (task.kind) {
    case 'lineage': {
      const { estate } = await compile('head', task.head);
      const assets = estate.assets.map((asset) => withoutInternals(asset, task.sql ?? false));
      return { ...estate, assets };
    }
    case 'impact': {
      const found = await compileFor('base', task.base, memory.base);
      const head = await compileFor('head', task.head, (memory.base = found.compilation));
      const owners = shiftedOwners(found.compilation.outline.projects, head.compilation.outline.projects);
      const base = owners ? await compileFor('base', task.base, undefined, owners) : found;
      const [before, after] = [base.compilation.estate, head.compilation.estate];
      const impact = compareEstates(before, after, await flushed(productionOf(base, head)));
      const extras = task.forWarehouse ? { jobs: jobChanges(before, after) } : { outline: undefined };
      return { ...impact, ...extras };
    }
    case 'profiles':
      return flushed(profilesFor('head'));
    case 'targets': {
      const [workspace, profiles] = [workspaceOf('head'), await flushed(profilesFor('head'))];
      const dirs = Object.keys(profiles);
      const installed = await Promise.all(dirs.map(async (dir) => (await foldersRead(workspace.tree, [dir])).slice(1)));
      // Only then is it worth reading each project whole.
      if (!installed.flat().some((dir) => dirs.includes(dir))) return profiles;
      const projects = await flushed(readProjects(workspace, withProfiles(task.settings, profiles), []));
      return Object.fromEntries(projects.map(({ root, found }) => [root.dir, found]));
    }
    case 'states': {
      memory.base = await compile('head', task.head, memory.base);
      return statesOf(memory.base.estate);
    }
    case 'step': {
      // History is walked backwards, so this base is the next step's head.
      const head = await compile('head', task.head, memory.base);
      const { estate } = (memory.base = await compile('base', task.base, head));
      return { ...ownChanges(estate, head.estate), earlier: earlierStates(estate, head.estate) };
    }
    case 'scope': {
      const [folders, code]: [string[], string[]] = [[], []];
      for (const side of ['base', 'head'] as const) {
        const tree = withCachedTexts(treeOf(side, task[side]), cache);
        for (const folder of await foldersRead(tree, findProjects(tree, task.settings.dirs))) {
          const paths = await codePaths(tree, folder);
          // Projects may share a folder of macros or sources that is in none of theirs.
          folders.push(folder, ...paths.filter((path) => !isInside(path, folder)));
          code.push(...paths);
        }
      }
      return { folders, code };
    }
  }
}
