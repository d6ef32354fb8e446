import { type Environment, readVariables, VARIABLES } from '../environment/index.js';
import { type PrunedMirrors, pruneMirrors } from '../git/index.js';
import { pruneDownloads } from '../packages/index.js';
import type { Workspace } from '../project/workspace.js';
import { DAY } from '../runtime/durations.js';
import { type PrunedRows, pruneRows, removeAbandonedDrafts } from '../store/index.js';

/** In days. `Infinity` keeps all. */
export type Retention = Readonly<Record<'jobs' | 'runs' | 'reports' | 'packages' | 'mirrors', number>>;

export function readRetention(env?: Environment): Retention {
  const given = readVariables(VARIABLES.retention, env);
  return {
    jobs: given.CALLISTO_KEEP_JOBS_DAYS,
    runs: given.CALLISTO_KEEP_RUNS_DAYS,
    reports: given.CALLISTO_KEEP_REPORTS_DAYS,
    packages: given.CALLISTO_KEEP_PACKAGES_DAYS,
    mirrors: given.CALLISTO_KEEP_MIRRORS_DAYS,
  };
}

interface PruneOptions {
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
  if (!options.dryRun) await removeAbandonedDrafts(dataDir);
  const packages = await pruneDownloads(dataDir, cutoff('packages'), options);
  const mirrors = await pruneMirrors(dataDir, cutoff('mirrors'), options);
  const rows = await pruneRows(
    store,
    { jobs: cutoff('jobs'), runs: cutoff('runs'), reports: cutoff('reports') },
    options,
  );
  return { rows, packages, mirrors };
}
