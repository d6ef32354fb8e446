import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from '@jest/globals';

export const CHECKOUT = path.resolve(fileURLToPath(new URL('../..', import.meta.url)));

/** Set by `run`, beside this file. */
export const TOOLS = path.join(process.env.PACKAGE_TOOLS, 'bin');

const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'callisto-package-')));
fs.chmodSync(root, 0o755);
afterAll(() => fs.rmSync(root, { recursive: true, force: true }), 600_000);

/** A new folder that the image's user may enter too. */
export function scratch(): string {
  const dir = fs.mkdtempSync(path.join(root, 'd'));
  fs.chmodSync(dir, 0o755);
  return dir;
}

/** Without what `npm run` adds, through which the checkout's own tools could stand in for missing ones. */
export const SHELL_ENV: NodeJS.ProcessEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(package|lifecycle|config_(prefix|local_prefix|loglevel))/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(path.delimiter)
    .filter((dir) => !dir.includes('node_modules'))
    .join(path.delimiter),
};

/** Standard output, or an error with all that the command said. */
export function run([program, ...args]: readonly string[], options: SpawnSyncOptions = {}): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, { env: SHELL_ENV, ...options, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')}: ${error ?? status}\n${stdout}\n${stderr}`);
  return stdout;
}

/** How to start an installed Callisto. */
export interface Installation {
  readonly command: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly uid?: number;
  readonly gid?: number;
  /** The arguments that start the server, and the commands that must then pass. */
  readonly serve: readonly string[];
  readonly healthChecks: readonly (readonly string[])[];
}
