import type { Location, Problem } from '../../estate/index.js';
import { CachedTree } from '../cache/workspace.js';
import type { FileTree } from '../inputs.js';
import { entriesOf, lineOf, listOf, recordsOf, textOf, textsOf, dataOf, type Data } from './data.js';
import { joinPath, PROJECT_FILE } from './find.js';
import { readYamlFile, readYamlFiles } from './yaml.js';

/** One entry of packages.yml. Values are as written: Jinja in them, such as a token's `env_var`, is not rendered. */
export type PackageDeclaration = {
  /** Its hub name, git URL or path. */
  readonly source: string;
  /** The package's own name, where the entry states it. */
  readonly name?: string;
  readonly location: Location;
} & (
  | { readonly kind: 'hub'; readonly versions: readonly string[]; readonly prerelease: boolean }
  /** `private` is `org/repo` on the git host of the project itself. */
  | { readonly kind: 'git' | 'private'; readonly revision?: string; readonly subdirectory?: string }
  | { readonly kind: 'local' | 'tarball' }
);

export interface DeclaredPackages {
  /** Where dbt installs packages, from the root of the tree. */
  readonly installPath: string;
  /** From packages.yml and dependencies.yml. */
  readonly packages: readonly PackageDeclaration[];
  /** From package-lock.yml, transitive packages included; absent when there is none. */
  readonly locked?: readonly PackageDeclaration[];
  /** The other dbt projects that dependencies.yml names. */
  readonly projects: readonly string[];
  readonly problems: readonly Problem[];
}

function declarationOf(entry: Data, file: string): PackageDeclaration | undefined {
  const common = { name: textOf(entry.name), location: { file, line: lineOf(entry) } };
  const hub = textOf(entry.package);
  if (hub) {
    const prerelease = (entry.install_prerelease ?? entry['install-prerelease']) === true;
    return { ...common, kind: 'hub', source: hub, versions: textsOf(entry.version), prerelease };
  }
  for (const kind of ['git', 'private'] as const) {
    const source = textOf(entry[kind]);
    if (source) {
      return { ...common, kind, source, revision: textOf(entry.revision), subdirectory: textOf(entry.subdirectory) };
    }
  }
  for (const kind of ['local', 'tarball'] as const) {
    const source = textOf(entry[kind]);
    if (source) return { ...common, kind, source };
  }
  return undefined;
}

export async function readDeclarations(workspace: CachedTree, dir: string): Promise<DeclaredPackages> {
  const lockFile = joinPath(dir, 'package-lock.yml');
  const files = [joinPath(dir, 'packages.yml'), joinPath(dir, 'dependencies.yml'), lockFile];
  const packages: PackageDeclaration[] = [];
  const projects: string[] = [];
  const problems: Problem[] = [];
  let locked: PackageDeclaration[] | undefined;
  const present = files.filter((file) => workspace.has(file));
  for (const [file, outcome] of await readYamlFiles(workspace, present)) {
    if ('issue' in outcome) {
      problems.push({ ...outcome.issue, file });
      continue;
    }
    const list = file === lockFile ? (locked = []) : packages;
    for (const entry of listOf(outcome.value.packages)) {
      const declaration = declarationOf(dataOf(entry), file);
      if (declaration) list.push(declaration);
      else {
        const message = 'This entry does not say where its package comes from.';
        const fix = 'Give it a `package:`, `git:` or `local:` key.';
        problems.push({ severity: 'fault', code: 'invalid-package', file, line: lineOf(entry), message, fix });
      }
    }
    projects.push(...recordsOf(outcome.value.projects).flatMap((project) => textOf(project.name) ?? []));
  }
  const project = await readYamlFile(workspace, joinPath(dir, PROJECT_FILE));
  const settings = 'value' in project ? project.value : {};
  const written = textOf(settings['packages-install-path'] ?? settings['modules-path']);
  // A path that is templated or leaves the repository is the user's machine's, not the tree's.
  const isUsable =
    written && !written.includes('{') && !/^\//.test(written) && !joinPath(dir, written).startsWith('..');
  return { installPath: joinPath(dir, isUsable ? written : 'dbt_packages'), packages, locked, projects, problems };
}

/** The projects whose manifests dbt-loom reads for the project in `dir`. */
export async function readLoomProjects(workspace: CachedTree, dir: string): Promise<string[]> {
  const file = joinPath(dir, 'dbt_loom.config.yml');
  const outcome = workspace.has(file) ? await readYamlFile(workspace, file) : undefined;
  return recordsOf(outcome && 'value' in outcome && outcome.value.manifests).flatMap(({ name }) => textOf(name) ?? []);
}

/** The packages that the project in `projectDir` asks for. */
export function declaredPackages(tree: FileTree, projectDir: string): Promise<DeclaredPackages> {
  return readDeclarations(new CachedTree(tree), joinPath(projectDir));
}

const USUAL_FOLDERS = ['models', 'seeds', 'snapshots', 'tests', 'macros', 'analyses', 'functions'];
const TOP_FILES = [
  'packages.yml',
  'dependencies.yml',
  'package-lock.yml',
  'selectors.yml',
  'vars.yml',
  '.dbtignore',
  'dbt_loom.config.yml',
];

/** The files and folders in which dbt looks for the code of the project in `dir`. */
export async function codePaths(tree: FileTree, dir: string): Promise<string[]> {
  const project = await readYamlFile(new CachedTree(tree), joinPath(dir, PROJECT_FILE));
  const listed = entriesOf('value' in project && project.value).flatMap(([key, value]) =>
    key.endsWith('-paths') ? textsOf(value) : [],
  );
  const paths = listed.some((path) => path.includes('{'))
    ? ['.']
    : [PROJECT_FILE, ...TOP_FILES, ...USUAL_FOLDERS, ...listed];
  return paths.map((path) => joinPath(dir, path));
}

/** The projects' folders and those of their local packages, at any depth. One outside the tree starts with `..`. */
export async function foldersRead(tree: FileTree, projects: readonly string[]): Promise<string[]> {
  const folders = new Set(projects);
  for (const folder of folders) {
    const { packages, locked = [] } = await declaredPackages(tree, folder);
    for (const { kind, source } of [...packages, ...locked])
      if (kind === 'local') folders.add(joinPath(folder, source));
  }
  return [...folders];
}
