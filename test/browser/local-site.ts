import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { MAIN } from '../support/cli.js';
import { folder } from '../support/repository.js';

/** The built `callisto ui` or `callisto demo --web`, on a free port. */
export async function localSite(args: string[], dataDir = folder(), env: NodeJS.ProcessEnv = {}) {
  const options = ['--no-open', '--port', '0', '--format', 'json', '--data-dir', dataDir];
  const child = spawn(process.execPath, [MAIN, ...args, ...options], { env: { ...process.env, ...env } });
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const exited = once(child, 'exit');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  if (typeof line !== 'string') throw new Error(`callisto ${args[0]} ended: ${stderr}`);
  return {
    url: JSON.parse(line).url as string,
    async stop() {
      child.kill();
      await exited;
    },
  };
}
