import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { folder } from './repository.js';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Runs the built CLI in `cwd`. `cause` is the last line of standard error. */
export function callisto(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [MAIN, ...args], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    env: { ...process.env, CALLISTO_OFFLINE: 'true', CALLISTO_DATA_DIR: folder(), ...env },
  });
  return { status, stdout, stderr, cause: stderr.trim().split('\n').at(-1) };
}

export function callistoJson(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const { status, stdout, stderr } = callisto(cwd, [...args, '--format', 'json'], env);
  if (status !== 0 || stderr !== '') throw new Error(`exit ${status}: ${stderr}`);
  return JSON.parse(stdout);
}
