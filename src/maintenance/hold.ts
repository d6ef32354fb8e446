import path from 'node:path';
import { InputError } from '../errors/index.js';
import { takeLock } from '../store/index.js';

interface Hold {
  release(): void;
}

/** Long enough for the system to lift the lock of a process that was just killed. */
const WAIT_MS = 2000;

/**
 * Claims a data folder for one server, or one restore. A second server would take the first one's running jobs for
 * interrupted ones. Other commands need no claim. It ends with the process, however that ends.
 */
export function holdDataDir(dataDir: string): Hold {
  const hold = takeLock(path.join(dataDir, 'server.lock'), WAIT_MS);
  if (hold) return hold;
  throw new InputError(
    `A Callisto server, or a restore, is running on ${dataDir}. Stop it first, or name another folder with --data-dir.`,
  );
}
