/** Two ways to get Callisto's report on a case, from the build in `dist`. */
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { TARGET, writeFiles } from './render.mjs';

const SETTINGS = { dirs: ['.'], dialect: 'duckdb', target: TARGET, vars: {}, env: {} };

const treeOf = (files) => ({
  files: new Map(Object.entries(files).map(([path, text]) => [path, hash('sha1', text)])),
  read: async (paths) => new Map(paths.map((path) => [path, files[path]])),
});

export async function inProcess(dist) {
  const { compileSide, productionOf } = await import(pathToFileURL(join(dist, 'dbt/index.js')));
  const { compareEstates } = await import(pathToFileURL(join(dist, 'impact/index.js')));
  const bases = new WeakMap();
  return async ({ base, head }) => {
    if (!bases.has(base)) bases.set(base, await compileSide({ tree: treeOf(base), settings: SETTINGS }));
    const [before, after] = [bases.get(base), await compileSide({ tree: treeOf(head), settings: SETTINGS })];
    return compareEstates(before.compilation.estate, after.compilation.estate, await productionOf(before, after));
  };
}

/** Makes `dir`, which must not exist, a repository of two commits: the base and the head. */
export function writeRepository(dir, { base, head }) {
  const identity = ['-c', 'user.name=Benchmark', '-c', 'user.email=bench@example.com', '-c', 'commit.gpgsign=false'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: dir });
  mkdirSync(dir);
  git('init', '--quiet', '--initial-branch=main');
  for (const [message, files] of Object.entries({ base, head })) {
    git('rm', '-r', '--quiet', '--ignore-unmatch', '.');
    writeFiles(dir, files);
    git('add', '--all');
    git('commit', '--quiet', '--message', message);
  }
}

export const throughCli = (dist) => (pull) => {
  const dir = mkdtempSync(join(tmpdir(), 'callisto-dbt-'));
  try {
    writeRepository(join(dir, 'shop'), pull);
    const args = ['impact', '--base', 'HEAD~', '--head', 'HEAD', '--format', 'json', '--data-dir', join(dir, 'data')];
    const options = { cwd: join(dir, 'shop'), env: { ...process.env, CALLISTO_OFFLINE: 'true' }, stdio: 'pipe' };
    return JSON.parse(execFileSync(process.execPath, [join(dist, 'cli/main.js'), ...args], options));
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
};
