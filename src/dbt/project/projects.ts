/** Which of the folders with a dbt_project.yml production builds, and whose copy of a package keeps dbt's ids. */
import type { Problem } from '../../estate/index.js';
import type { CachedTree } from '../cache/workspace.js';
import type { CompileSettings } from '../inputs.js';
import { dataOf, field, flagOf } from './data.js';
import { readDeclarations } from './declarations.js';
import { findProjects, isInside, joinPath } from './find.js';
import { type DbtProject, readProject } from './project.js';

/** Whether a profile, or the settings for this folder alone, say where production builds it. */
function hasOwnTarget({ root, found, assumed }: DbtProject, { projects = [] }: CompileSettings): boolean {
  if (projects.some(({ dir, target }) => joinPath(dir) === root.dir && target?.schema !== undefined)) return true;
  return (['name', 'schema'] as const).some(
    (part) => found.origins[part].kind === 'profile' && !assumed.includes(part),
  );
}

/** A project may install a package for its macros alone, and read its tables as sources. */
function builds({ root, members }: DbtProject, { root: { dir, name } }: DbtProject): boolean {
  const config = dataOf(field(dataOf(root.settings.models), name));
  return members.some((member) => member.dir === dir) && flagOf(config['+enabled'] ?? config.enabled) !== false;
}

/** Where nothing tells, it stays a project: its own tables may have readers. */
function isOnlyPackage(project: DbtProject, all: readonly DbtProject[], settings: CompileSettings): boolean {
  const { dir, settings: file } = project.root;
  if (hasOwnTarget(project, settings) || settings.dirs.some((listed) => dir !== '.' && joinPath(listed) === dir))
    return false;
  return all.some(
    (other) =>
      other !== project &&
      builds(other, project) &&
      !builds(project, other) &&
      (file.profile === undefined || hasOwnTarget(other, settings) || isInside(dir, other.root.dir)),
  );
}

/** A project's own nodes keep dbt's ids, as do those of a package in the first project to install it. */
function withCopiesMarked(projects: readonly DbtProject[], { packageOwners = {} }: CompileSettings): DbtProject[] {
  const holders = new Map<string, string[]>();
  const members = [
    ...projects.map(({ root }) => [root.name, root.dir] as const),
    ...projects.flatMap(({ root, members }) => members.slice(1).map(({ name }) => [name, root.dir] as const)),
  ];
  for (const [name, dir] of members) holders.set(name, [...(holders.get(name) ?? []), dir]);
  return projects.map((project) => {
    const { dir } = project.root;
    const [root = project.root, ...packages] = project.members.map((member) => {
      const dirs = holders.get(member.name) ?? [];
      const owner = Object.hasOwn(packageOwners, member.name) ? packageOwners[member.name] : dirs[0];
      return dirs.length > 1 || owner !== dir ? { ...member, idSuffix: owner === dir ? '' : `@${dir}` } : member;
    });
    return { ...project, root, members: [root, ...packages] };
  });
}

export async function readProjects(
  workspace: CachedTree,
  settings: CompileSettings,
  problems: Problem[],
): Promise<DbtProject[]> {
  const read: { readonly project?: DbtProject; readonly problems: readonly Problem[] }[] = [];
  const installPaths: string[] = [];
  for (const dir of findProjects(workspace.tree, settings.dirs).sort((a, b) => a.length - b.length)) {
    if (installPaths.some((path) => isInside(dir, path))) continue;
    const { installPath } = await readDeclarations(workspace, dir);
    if (installPath !== dir) installPaths.push(installPath);
    const own: Problem[] = [];
    read.push({ project: await readProject(workspace, dir, settings, own), problems: own });
  }
  const all = read.flatMap(({ project }) => project ?? []);
  const kept = read.filter(({ project }) => !project || !isOnlyPackage(project, all, settings));
  problems.push(...kept.flatMap((each) => each.problems));
  const projects = kept.flatMap(({ project }) => project ?? []).sort((a, b) => (a.root.dir < b.root.dir ? -1 : 1));
  return withCopiesMarked(projects, settings);
}

/** By project, the packages whose copy there keeps dbt's ids. */
export type Copies = readonly { readonly dir: string; readonly owned: readonly string[] }[];

const ownersIn = (projects: Copies) =>
  new Map(projects.flatMap(({ dir, owned }) => owned.map((name) => [name, dir] as const)));

/**
 * The `packageOwners` under which each id means the same project's copy in `base` as in `head`, if it does not
 * already. A project that has only moved to another folder keeps its ids.
 */
export function shiftedOwners(base: Copies, head: Copies) {
  const [was, is] = [ownersIn(base), ownersIn(head)];
  const isIn = (projects: Copies, dir?: string) => projects.some((project) => project.dir === dir);
  const shifted = [...is].filter(
    ([name, dir]) => (was.get(name) ?? dir) !== dir && (isIn(base, dir) || isIn(head, was.get(name))),
  );
  return shifted.length > 0 ? Object.fromEntries(shifted) : undefined;
}
