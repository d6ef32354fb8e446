import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { PROJECT_FILE } from '../dbt/project/find.js';
import { InputError } from '../errors/index.js';

/** The root of the git checkout that holds `folder`. */
export function cloneOf(folder: string): string | undefined {
  if (existsSync(path.join(folder, '.git'))) return folder;
  return path.dirname(folder) === folder ? undefined : cloneOf(path.dirname(folder));
}

export function enclosingProject(folder: string): string | undefined {
  if (existsSync(path.join(folder, PROJECT_FILE))) return folder;
  const parent = path.dirname(folder);
  return parent === folder || existsSync(path.join(folder, '.git')) ? undefined : enclosingProject(parent);
}

/** The real path of the folder asked about. As with dbt, running inside a project means that project. */
export function locateFolder(project: string | undefined): string {
  if (project === undefined) return realpathSync.native(enclosingProject(process.cwd()) ?? '.');
  const folder = path.basename(project) === PROJECT_FILE ? path.dirname(project) : project;
  if (existsSync(folder) && statSync(folder).isDirectory()) return realpathSync.native(folder);
  throw new InputError(`${project} is not a folder. Give --project a dbt project's folder, or one that holds several.`);
}
