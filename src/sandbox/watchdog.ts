// A thread of the analysis process. It reports the CPU time used, which a main thread that is stuck in a file cannot.
import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';
import { type Status, STATUS_FD } from './protocol.js';

const INTERVAL_MS = 100;
/** Less than this may be the watchdog's own CPU time, and is no sign of progress. */
const MIN_SECONDS = 0.1;

const current = workerData as Int32Array;

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

let reported = 0;
setInterval(() => {
  // Read on both sides, as this thread may be held up in between.
  const [before, total, after] = [Atomics.load(current, 0), cpuSeconds(), Atomics.load(current, 0)];
  if (total - reported < MIN_SECONDS) return;
  const status: Status = { kind: 'cpu', seconds: total - reported, serial: before === after ? after : 0 };
  reported = total;
  try {
    writeSync(STATUS_FD, `${JSON.stringify(status)}\n`);
  } catch {
    // The supervisor is gone, and nothing else would stop a runaway file.
    process.kill(process.pid, 'SIGKILL');
  }
}, INTERVAL_MS);
