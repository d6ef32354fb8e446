import path from 'node:path';
import type { FileTree, PackageDeclaration } from '../dbt/index.js';
// Past dbt's index, which would load the whole compiler into the calling process.
import { dataOf, textOf } from '../dbt/project/data.js';
import { declaredPackages, foldersRead } from '../dbt/project/declarations.js';
import { findProjects, PROJECT_FILE } from '../dbt/project/find.js';
import { parseYaml } from '../dbt/project/yaml.js';
import type { Location, Problem } from '../estate/index.js';
import { type Listing, openTree, type Repository } from '../git/index.js';
import type { Description, Request, PackageRequests } from '../packages/index.js';

export type TreeRoot = Pick<Repository, 'root' | 'objectFormat'>;

export interface ProjectRequests extends PackageRequests {
  readonly declared: readonly (Request & { readonly location: Location })[];
  readonly locked: readonly (Request & { readonly location: Location })[];
  readonly installPath: string;
  /** Declaration files that we could not read, and which may therefore ask for anything. */
  readonly unread: readonly Problem[];
}

const DECLARATION_FILE = /(^|\/)(dbt_project|packages|dependencies|package-lock)\.yml$/;
const MAX_DECLARATION_CHARACTERS = 500_000;

/** Only the files that declare packages. They are parsed outside the sandbox, so they have a tighter limit. */
export function openDeclarations(root: TreeRoot, listing: Listing): FileTree {
  const tree = openTree(root, listing, (file) => DECLARATION_FILE.test(file));
  const tooLong = { error: `it is longer than the limit of ${MAX_DECLARATION_CHARACTERS} characters` };
  let all: ReturnType<FileTree['read']> | undefined;
  return {
    files: tree.files,
    async read(paths) {
      const texts = await (all ??= tree.read([...tree.files.keys()]));
      return new Map(
        paths.map((file) => {
          const text = texts.get(file) ?? { error: 'it does not exist' };
          return [file, typeof text === 'string' && text.length > MAX_DECLARATION_CHARACTERS ? tooLong : text];
        }),
      );
    },
  };
}

function remote(declarations: readonly PackageDeclaration[]): ProjectRequests['declared'] {
  return declarations.flatMap((entry): ProjectRequests['declared'] => {
    switch (entry.kind) {
      case 'local':
        return [];
      case 'tarball':
        return [{ ...entry, kind: 'tarball' }];
      case 'hub':
      case 'git':
      case 'private':
        return [entry];
    }
  });
}

/** What a project and its local packages want from outside the repository. */
export async function readRequests(tree: FileTree, project: string): Promise<ProjectRequests> {
  const own = await declaredPackages(tree, project);
  const [, ...locals] = await foldersRead(tree, [project]);
  const all = [own, ...(await Promise.all(locals.map((dir) => declaredPackages(tree, dir))))];
  return {
    installPath: own.installPath,
    declared: remote(all.flatMap(({ packages }) => packages)),
    locked: remote(own.locked ?? []),
    unread: all.flatMap(({ problems }) => problems.filter(({ severity }) => severity === 'gap')),
  };
}

async function projectName(tree: FileTree, dir: string): Promise<string | undefined> {
  const file = path.posix.join(dir, PROJECT_FILE);
  const text = (await tree.read([file])).get(file);
  const project = typeof text === 'string' ? parseYaml(text) : undefined;
  return project && 'value' in project ? textOf(dataOf(project.value).name) : undefined;
}

/** What the dbt projects under `dirs` call themselves. */
export async function projectNames(root: TreeRoot, files: Listing, dirs: readonly string[]): Promise<string[]> {
  const tree = openDeclarations(root, files);
  const names = await Promise.all(findProjects(tree, dirs).map((dir) => projectName(tree, dir)));
  return names.filter((name) => name !== undefined);
}

export async function describePackage(root: TreeRoot, files: Listing): Promise<Description | undefined> {
  const tree = openDeclarations(root, files);
  const name = await projectName(tree, '.');
  // The name becomes a folder of the install path.
  return name && /^\w+$/.test(name) ? { name, requests: (await readRequests(tree, '.')).declared } : undefined;
}
