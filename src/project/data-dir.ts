import { accessSync, constants, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { readVariables, VARIABLES } from '../environment/index.js';
import { InputError, messageOf } from '../errors/index.js';

function userDataFolder(): string {
  const { LOCALAPPDATA, XDG_DATA_HOME } = readVariables(VARIABLES.paths);
  if (XDG_DATA_HOME) return XDG_DATA_HOME;
  if (process.platform === 'win32' && LOCALAPPDATA) return LOCALAPPDATA;
  return path.join(homedir(), process.platform === 'darwin' ? 'Library/Application Support' : '.local/share');
}

/** The absolute path of the folder for the database, cache and mirrors. */
export const locateDataDir = (given?: string): string =>
  path.resolve(given || readVariables(VARIABLES.paths).CALLISTO_DATA_DIR || path.join(userDataFolder(), 'callisto'));

/** The same, created if need be. */
export function prepareDataDir(given?: string): string {
  const dir = locateDataDir(given);
  try {
    // It holds private repositories' SQL.
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    accessSync(dir, constants.W_OK);
  } catch (error) {
    throw new InputError(
      `Cannot keep data in ${dir} (${messageOf(error)}). Name a writable folder with --data-dir or CALLISTO_DATA_DIR.`,
    );
  }
  return dir;
}
