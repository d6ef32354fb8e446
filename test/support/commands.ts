// The CLI inside the test's own process, with the in-process analyser. `cli.ts` starts the built one, which is far slower.
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { jest } from '@jest/globals';
import { InProcessAnalyser } from './analyser.js';
import { folder } from './repository.js';

jest.unstable_mockModule('../../src/sandbox/analyser.js', () => ({ SandboxedAnalyser: InProcessAnalyser }));
export const { createProgram, run } = await import('../../src/cli/program.js');

/** Runs one command in `cwd`. Calls must not overlap. `cause` is the last line of standard error. */
export async function callisto(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const streams = { stdout: new PassThrough(), stderr: new PassThrough() };
  const written = Promise.all([text(streams.stdout), text(streams.stderr)]);
  const replaced = { ...streams, exitCode: 0, env: { ...process.env, CALLISTO_DATA_DIR: folder(), ...env } };
  const originals = Object.keys(replaced).map((name) => [name, Object.getOwnPropertyDescriptor(process, name)]);
  const home = process.cwd();
  let status: number;
  try {
    for (const [name, value] of Object.entries(replaced))
      Object.defineProperty(process, name, { value, writable: true, configurable: true });
    process.chdir(cwd);
    await run(args);
    status = Number(process.exitCode);
  } finally {
    process.chdir(home);
    Object.defineProperties(process, Object.fromEntries(originals.filter(([, descriptor]) => descriptor)));
    for (const stream of Object.values(streams)) stream.end();
  }
  const [stdout, stderr] = await written;
  return { status, stdout, stderr, cause: stderr.trim().split('\n').at(-1) };
}

export async function callistoJson(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const { status, stdout, stderr } = await callisto(cwd, [...args, '--format', 'json'], env);
  if (status !== 0 || stderr !== '') throw new Error(`exit ${status}: ${stderr}`);
  return JSON.parse(stdout);
}
