import { type PrunedMirrors, pruneMirrors } from '../git/index.js';
import { pruneDownloads } from '../packages/index.js';
import type { Workspace } from '../project/workspace.js';
import { DAY } from '../runtime/durations.js';
import { type PrunedRows, pruneRows } from '../store/index.js';
import type { Retention } from './retention.js';

export interface PruneOptions {
  /** Counts, and removes nothing. */
  readonly dryRun?: boolean;
  /** Ends it early, with what was removed so far. */
  readonly signal?: AbortSignal;
  readonly now?: number;
}

export interface Pruned {
  readonly rows: PrunedRows;
  /** Entries of the package cache. */
  readonly packages: number;
  readonly mirrors: PrunedMirrors;
}

/** Removes what has outlived its retention. Other work, in this process or another, goes on meanwhile. */
export async function prune(
  { dataDir, store }: Pick<Workspace, 'dataDir' | 'store'>,
  retention: Retention,
  { now = Date.now(), ...options }: PruneOptions = {},
): Promise<Pruned> {
  const cutoff = (kind: keyof Retention) => now - retention[kind] * DAY;
  // Files first: on a full disk, deleting rows needs room for the WAL.
  const packages = await pruneDownloads(dataDir, cutoff('packages'), options);
  const mirrors = await pruneMirrors(dataDir, cutoff('mirrors'), options);
  const rows = await pruneRows(
    store,
    { jobs: cutoff('jobs'), runs: cutoff('runs'), reports: cutoff('reports') },
    options,
  );
  return { rows, packages, mirrors };
}
