import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterEach } from '@jest/globals';
import { MAIN } from '../support/cli.js';
import { folder } from '../support/repository.js';

const running = new Set<ReturnType<typeof spawn>>();
afterEach(() => running.forEach((child) => child.kill('SIGKILL')));

/** Starts the built CLI with only `env`, and without blocking the doubles that run in this process. */
export function start(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], {
    cwd,
    env: { PATH: process.env.PATH, CALLISTO_OFFLINE: 'true', CALLISTO_DATA_DIR: folder(), ...env },
  });
  running.add(child);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) child[stream].on('data', (chunk) => (output[stream] += chunk));
  const ended = once(child, 'close').then(([status]) => {
    running.delete(child);
    return { status, ...output, cause: output.stderr.trim().split('\n').at(-1) };
  });

  /** The first address that it prints. */
  async function address(stream: 'stdout' | 'stderr'): Promise<string> {
    for (;;) {
      const [, url] = /(http:\S+)\s/.exec(output[stream]) ?? [];
      if (url) return url;
      if (!running.has(child)) throw new Error(`It ended without an address:\n${output.stderr}`);
      await Promise.race([once(child[stream], 'data'), ended]);
    }
  }
  return { ended, address };
}

export const run = (...args: Parameters<typeof start>) => start(...args).ended;
