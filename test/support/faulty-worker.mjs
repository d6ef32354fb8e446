// The real analysis process, made to fail on starting work on a file of a certain name.
// It logs what it is started with, and each file that it works on, to worker.log in the data folder.
import fs from 'node:fs';
import path from 'node:path';
import { Reporter } from '../../dist/sandbox/reporter.js';

const dataDir = process.argv[2];
const log = (entry) => fs.appendFileSync(path.join(dataDir, 'worker.log'), `${JSON.stringify(entry)}\n`);

/** For the first process that meets it, and no later one. */
const once = (fault) => () => {
  if (fs.existsSync(path.join(dataDir, 'met'))) return;
  fs.writeFileSync(path.join(dataDir, 'met'), '');
  fault();
};
const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const kill = (signal) => () => process.kill(process.pid, signal);

function burn(seconds) {
  const start = process.cpuUsage();
  for (let used = 0; used < seconds * 1e6;) used = process.cpuUsage(start).user + process.cpuUsage(start).system;
}

const held = [];

const FAULTS = {
  spin: () => burn(Infinity),
  stall: () => sleep(Infinity),
  paused: once(() => sleep(1500)),
  hoard() {
    for (const kept = []; ;) kept.push(new Array(100_000).fill(0.5));
  },
  // Each of these files keeps a little, as the models of a large project do.
  large: () => void held.push(new Array(1_000_000).fill(0.5)),
  crash: () => process.abort(),
  crash_once: once(() => process.abort()),
  killed: kill('SIGKILL'),
  killed_once: once(kill('SIGKILL')),
  terminated_once: once(kill('SIGTERM')),
  bug() {
    throw new TypeError('a bug');
  },
};

/** These come as the work on the file ends, like work on the whole project. */
const LATER_FAULTS = { before_long_work: once(() => burn(1.5)), before_crash: () => process.abort() };

function canGenerateCode() {
  try {
    return new Function('return true')();
  } catch {
    return false;
  }
}

log({ started: { env: Object.keys(process.env), canGenerateCode: canGenerateCode() } });
// A file that was given up on is not read again, though its model is still named.
let task;
const { emit } = process;
process.emit = (event, message, ...rest) => {
  if (event === 'message') task = message.task ?? task;
  return emit.call(process, event, message, ...rest);
};
const { startWork, endWork } = Reporter.prototype;
Reporter.prototype.startWork = function (work) {
  startWork.call(this, work);
  if (task[work.side].abandoned[work.file]) return;
  log({ file: work.file });
  FAULTS[path.parse(work.file).name.replace(/_\d+$/, '')]?.();
};
Reporter.prototype.endWork = function () {
  const { work } = this;
  endWork.call(this);
  if (work) LATER_FAULTS[path.parse(work.file).name]?.();
};
await import('../../dist/sandbox/worker.js');
