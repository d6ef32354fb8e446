import { posix } from 'node:path';
import type { Problem } from '../../estate/index.js';
import type { CachedTree } from '../cache/workspace.js';
import { readDeclarations, type PackageDeclaration } from './declarations.js';
import { joinPath, PROJECT_FILE } from './find.js';
import { readPackage, type Package } from './package.js';

export const INSTALL_PACKAGES = 'Run `dbt deps`, or let Callisto download packages.';

export interface MissingPackage {
  /** As packages.yml names it, without any credentials in a URL. */
  readonly source: string;
  /** The name that templates most likely know it by. */
  readonly name: string;
}

export interface Dependencies {
  readonly packages: readonly Package[];
  readonly missing: readonly MissingPackage[];
  /** The projects that dependencies.yml names. */
  readonly projects: readonly string[];
  readonly problems: readonly Problem[];
}

/** Local packages are read where they lie, so at the revision being analysed; the rest from the install path. */
export async function readDependencies(
  workspace: CachedTree,
  root: Package,
  reasons: Readonly<Record<string, string>> = {},
): Promise<Dependencies> {
  const own = await readDeclarations(workspace, root.dir);
  const problems = [...own.problems];
  const packages = new Map([[root.name, root]]);
  const elsewhere: PackageDeclaration[] = [];
  const local = new Set([root.dir]);

  const follow = async (declarations: readonly PackageDeclaration[], from: Package): Promise<void> => {
    for (const declaration of declarations) {
      const places = declaration.kind === 'local' ? [from.dir, root.dir] : [];
      const dirs = places.map((base) => joinPath(base, declaration.source));
      const dir = dirs.find((candidate) => workspace.has(joinPath(candidate, PROJECT_FILE)));
      if (dir === undefined) elsewhere.push(declaration);
      else if (!local.has(dir)) {
        local.add(dir);
        await add(dir, true);
      }
    }
  };
  const add = async (dir: string, editable: boolean): Promise<void> => {
    const found = await readPackage(workspace, dir, editable);
    if ('severity' in found) return void problems.push(found);
    if (packages.has(found.name)) return;
    packages.set(found.name, found);
    await follow((await readDeclarations(workspace, dir)).packages, found);
  };

  await follow(own.packages, root);
  for (const file of workspace.under(own.installPath)) {
    if (!file.endsWith(`/${PROJECT_FILE}`)) continue;
    const dir = posix.dirname(file);
    if (posix.dirname(dir) === own.installPath) await add(dir, false);
  }

  const installed = [...packages.values()].filter((pkg) => pkg !== root);
  const missing = notInstalled(elsewhere, installed, own.locked ?? [], reasons).map((declaration) => {
    const source = declaration.source.replace(/\/\/[^/]*@/, '//');
    const reason = Object.hasOwn(reasons, declaration.source) ? `: ${reasons[declaration.source]}` : '';
    problems.push({
      ...declaration.location,
      severity: 'gap',
      code: 'missing-package',
      message: `The package ${source} is not installed${reason.replace(/\.$/, '')}.`,
      fix: INSTALL_PACKAGES,
    });
    return { source, name: likelyName(declaration) };
  });
  return { packages: installed, missing, projects: own.projects, problems };
}

function likelyName(declaration: PackageDeclaration): string {
  const path = ('subdirectory' in declaration && declaration.subdirectory) || declaration.source;
  return declaration.name ?? posix.basename(path, '.git').toLowerCase().replaceAll('-', '_');
}

/** A repository need not be named after its package, so an installed package that nothing else claims may be it. */
function notInstalled(
  declarations: readonly PackageDeclaration[],
  installed: readonly Package[],
  locked: readonly PackageDeclaration[],
  reasons: Readonly<Record<string, string>>,
): PackageDeclaration[] {
  const stem = (name: string) => name.toLowerCase().replace(/^dbt_/, '');
  const stemOf = (declaration: PackageDeclaration) =>
    stem(locked.find(({ source }) => source === declaration.source)?.name ?? likelyName(declaration));
  const wanted = new Map(declarations.toReversed().map((declaration) => [stemOf(declaration), declaration]));
  const present = new Set(installed.map(({ name }) => stem(name)));
  let unclaimed = installed.filter(({ name, editable }) => !editable && !wanted.has(stem(name))).length;
  return [...wanted]
    .reverse()
    .filter(([name]) => !present.has(name))
    .map(([, declaration]) => declaration)
    .filter(({ kind, source }) => kind === 'hub' || Object.hasOwn(reasons, source) || unclaimed-- <= 0);
}
