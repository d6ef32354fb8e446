import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import type { CompileSettings } from '../dbt/index.js';
import { InputError } from '../errors/input.js';
import { pathFromRoot } from '../git/index.js';
import type { Progress } from '../sandbox/protocol.js';
import { type ArtifactFiles, readArtifacts } from './artifacts.js';
import { PROJECT_FILE } from './files.js';
import { settingsOnDisk } from './settings/load.js';
import { compileSettings, projectFolders } from './settings/schema.js';

/** What a person at a terminal asks about. Paths are as they typed them. */
export interface CheckoutRequest extends ArtifactFiles {
  /** A dbt project, or a folder holding several. */
  readonly project?: string;
  readonly config?: string;
  /** Holds the downloaded packages. */
  readonly dataDir?: string;
  readonly onProgress?: (progress: Progress) => void;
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

/** The settings for analysing `folder`. Their `projects` apply when the folder is the whole of `root`. */
export function checkoutSettings(request: CheckoutRequest, folder: string, root: string): CompileSettings {
  const settings = settingsOnDisk(request.config, [folder, root]);
  const dirs = folder === root ? projectFolders(settings) : [pathFromRoot(root, folder)];
  return { ...compileSettings(settings, dirs), ...readArtifacts(request) };
}
