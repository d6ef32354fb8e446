import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { InputError, messageOf } from '../errors/index.js';
import { locateDataDir, prepareDataDir } from '../project/data-dir.js';
import { type Backup, backUp, databaseIn, fileTime, isDiskFull, restore, type Restored } from '../store/index.js';
import { holdDataDir } from './hold.js';

/** A mistyped folder must not pass for an empty one. */
export function existingDataDir(given?: string): string {
  const dataDir = locateDataDir(given);
  if (existsSync(databaseIn(dataDir))) return dataDir;
  throw new InputError(
    `There is no database in ${dataDir}. Name the data folder with --data-dir or CALLISTO_DATA_DIR.`,
  );
}

/** Turns what the file system refuses into an `InputError` that starts with `failure`. */
async function withFileErrors<T>(failure: string, useCase: () => Promise<T>): Promise<T> {
  try {
    return await useCase();
  } catch (error) {
    if (isDiskFull(error)) throw new InputError(`${failure}: the disk is full. Nothing was changed.`, { cause: error });
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new InputError(`${failure} (${messageOf(error)}). Nothing was changed.`, { cause: error });
  }
}

const isFolder = (place: string): boolean => existsSync(place) && statSync(place).isDirectory();

/** `destination` is a new file, or a folder in which to make one that is named by the time. */
export async function backUpData(given: string | undefined, destination: string): Promise<Backup> {
  const dataDir = existingDataDir(given);
  const namesFolder = isFolder(destination) || destination.endsWith('/') || destination.endsWith(path.sep);
  const file = path.resolve(destination, namesFolder ? `callisto-${fileTime(Date.now())}.sqlite` : '');
  if (existsSync(file))
    throw new InputError(`${file} exists, and a backup replaces nothing. Name a new file, or a folder.`);
  if (!isFolder(path.dirname(file))) throw new InputError(`There is no folder ${path.dirname(file)}. Create it first.`);
  return withFileErrors(`Could not write ${file}`, () => backUp(dataDir, file));
}

export async function restoreData(given: string | undefined, source: string): Promise<Restored & { file: string }> {
  const file = path.resolve(source);
  if (!existsSync(file) || isFolder(file))
    throw new InputError(`There is no file ${file}. Name one that \`callisto backup\` wrote.`);
  const dataDir = prepareDataDir(given);
  const hold = holdDataDir(dataDir);
  try {
    return { file, ...(await withFileErrors(`Could not restore ${file}`, () => restore(dataDir, file))) };
  } finally {
    hold.release();
  }
}
