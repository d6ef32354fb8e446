// Time and memory of a whole tree of processes, from Linux's /proc.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const TICKS_PER_SECOND = 100;
const SAMPLE_MS = 50;

/** A process may end between being listed and being read. */
function ifAlive(read, otherwise) {
  try {
    return read();
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return otherwise;
    throw error;
  }
}

const procFile = (pid, name) => ifAlive(() => readFileSync(`/proc/${pid}/${name}`, 'utf8'), '');

function family(pid) {
  const threads = ifAlive(() => readdirSync(`/proc/${pid}/task`), []);
  return [pid, ...threads.flatMap((id) => procFile(pid, `task/${id}/children`).match(/\d+/g) ?? []).flatMap(family)];
}

function cpuOf(pid) {
  const fields = procFile(pid, 'stat').split(') ').at(-1).split(' ');
  const seconds = (at) => (Number(fields[at] ?? 0) + Number(fields[at + 1] ?? 0)) / TICKS_PER_SECOND;
  return { own: seconds(11), ended: seconds(13) };
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const familyCpu = () => sum(family(process.pid).flatMap((pid) => Object.values(cpuOf(pid))));
const megabytesOf = (field) => (pid) =>
  Number(new RegExp(`${field}:\\s*(\\d+)`).exec(procFile(pid, 'status'))?.[1] ?? 0) / 1024;
const [peakMegabytes, megabytesNow] = [megabytesOf('VmHWM'), megabytesOf('VmRSS')];

/** Of a process, alone and with its children. */
export const residentMegabytes = (pid) => ({ own: megabytesNow(pid), all: sum(family(pid).map(megabytesNow)) });

/** Seconds that `work` takes in this process and all of its children. */
export async function measureCall(work) {
  const [start, cpu] = [performance.now(), familyCpu()];
  const result = await work();
  return { wall: (performance.now() - start) / 1000, cpu: familyCpu() - cpu, result };
}

/** Runs the CLI with its JSON going to `output`. Memory is the sum of the peaks of processes that were alive together. */
export async function measureCli(args, output) {
  const file = openSync(output, 'w');
  const [start, cpu] = [performance.now(), cpuOf(process.pid).ended];
  const child = spawn(process.execPath, [CLI, ...args, '--format', 'json'], { stdio: ['ignore', file, 'inherit'] });
  let megabytes = 0;
  const sample = () => (megabytes = Math.max(megabytes, sum(family(child.pid).map(peakMegabytes))));
  const sampler = setInterval(sample, SAMPLE_MS);
  const [status] = await once(child, 'close');
  clearInterval(sampler);
  closeSync(file);
  if (status !== 0) throw new Error(`callisto ${args.join(' ')} ended with ${status}.`);
  return { wall: (performance.now() - start) / 1000, cpu: cpuOf(process.pid).ended - cpu, megabytes };
}

/** The median wall and CPU time of several runs. */
export async function medianOf(runs, measure) {
  const results = [];
  for (let run = 0; run < runs; run++) results.push(await measure(run));
  const median = (key) => results.map((result) => result[key]).sort((a, b) => a - b)[runs >> 1];
  return { ...results[0], wall: median('wall'), cpu: median('cpu') };
}
