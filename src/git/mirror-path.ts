import path from 'node:path';
import { mirrorsIn } from './mirror-use.js';

export const mirrorPath = (dataDir: string, repositoryId: number): string =>
  path.join(mirrorsIn(dataDir), `${repositoryId}.git`);

/** A mirror is a whole, bare clone of our own making, so whatever it lacks is damage. */
export const isMirror = (dir: string): boolean => /[\\/]mirrors[\\/]\d+\.git$/.test(dir);
