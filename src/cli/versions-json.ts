import type { Commit, Version } from '../runtime/index.js';
import { iso } from '../runtime/iso.js';

export const commitJson = (commit: Commit) => ({ ...commit, time: iso(commit.time) });

export const versionJson = ({ commit, firstRun, ...version }: Version) => ({
  ...version,
  commit: commitJson(commit),
  firstRun: firstRun ? { ...firstRun, time: iso(firstRun.time) } : null,
});
