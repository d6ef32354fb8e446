// The built server and the GitHub double, on loopback.
import { mkdtempSync, rmSync } from 'node:fs';
import { register } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

register('./typescript.mjs', import.meta.url);
export const { AppServer } = await import('../../test/support/app-server.js');
export const { postWebhook } = await import('../../test/support/github/deliveries.js');
export const { pullRequestEvent } = await import('../../test/support/github/payloads.js');
const { GitHubDouble } = await import('../../test/support/github/double.js');

/** Runs `work` with a double, and a `start` whose servers share one data folder. */
export async function withRig(work) {
  const scratch = mkdtempSync(path.join(os.tmpdir(), 'callisto-bench-'));
  const github = await GitHubDouble.start();
  // It is our own speed that is measured, not GitHub's limit.
  github.writesPerMinute = Infinity;
  let server;
  const start = async (env) => {
    server = await AppServer.start(github, path.join(scratch, 'data'), env);
    github.deliveries.target = server.url;
    return server;
  };
  try {
    return await work({ github, start, scratch });
  } finally {
    await server?.stop();
    await github.stop();
    rmSync(scratch, { recursive: true });
  }
}

/** Returns whether the condition came true in time. */
export async function within(seconds, condition) {
  const deadline = Date.now() + seconds * 1000;
  while (!condition()) {
    if (Date.now() > deadline) return false;
    await sleep(100);
  }
  return true;
}

export const isIdle = (server) => !server.jobStates().some((state) => state === 'queued' || state === 'running');

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
