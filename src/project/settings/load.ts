import { existsSync } from 'node:fs';
import path from 'node:path';
import type { FileTree } from '../../dbt/index.js';
import type { Problem } from '../../estate/index.js';
import type { Content } from '../../git/index.js';
import { readNamedFile } from '../named-file.js';
import { parseSettings, requireSettings } from './parse.js';
import { DEFAULT_SETTINGS, type Settings } from './schema.js';

export const SETTINGS_FILE = '.callisto.yml';
const FILE_NAMES = [SETTINGS_FILE, '.callisto.yaml'];

export const isSettingsFile = (file: string): boolean => FILE_NAMES.includes(file);

export const settingsFileIn = (folder: string): string | undefined =>
  FILE_NAMES.map((name) => path.join(folder, name)).find((file) => existsSync(file));

/** The file that the user named, or else the first found in `folders`. */
export function settingsOnDisk(config: string | undefined, folders: readonly string[]): Settings {
  const file = config ?? folders.map((folder) => settingsFileIn(path.relative('.', folder))).find(Boolean);
  return file === undefined ? DEFAULT_SETTINGS : requireSettings(file, readNamedFile(file, '--config'));
}

async function readFromRoot(tree: FileTree): Promise<[string, Content] | undefined> {
  const [first] = await tree.read(FILE_NAMES.filter((name) => tree.files.has(name)));
  return first;
}

export async function settingsInTree(tree: FileTree): Promise<Settings> {
  const found = await readFromRoot(tree);
  return found ? requireSettings(...found) : DEFAULT_SETTINGS;
}

/** What would be wrong with a revision's settings once it is merged. */
export async function settingsGaps(tree: FileTree): Promise<Problem[]> {
  const found = await readFromRoot(tree);
  const parsed = found && parseSettings(...found);
  if (!parsed || 'settings' in parsed) return [];
  return parsed.mistakes.map((mistake) => ({ ...mistake, severity: 'gap', code: 'invalid-settings' }));
}
