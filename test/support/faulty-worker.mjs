// The real analysis process, made to fail on starting work on a file of a certain name.
// It logs what it is started with, and each file that it works on, to worker.log in the data folder.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';

const { writeSync } = fs;
const logFile = fs.openSync(path.join(process.argv[2], 'worker.log'), 'a');
const log = (entry) => writeSync(logFile, `${JSON.stringify(entry)}\n`);

const FAULTS = {
  stall() {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  },
  hoard() {
    for (const kept = []; ;) kept.push(new Array(100_000).fill(0.5));
  },
  crash() {
    process.kill(process.pid, 'SIGKILL');
  },
  bug() {
    throw new TypeError('a bug');
  },
};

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
fs.writeSync = (fd, text, ...rest) => {
  const written = writeSync(fd, text, ...rest);
  const { side, file } = JSON.parse(text);
  if (file && !task[side].abandoned[file]) {
    log({ file });
    FAULTS[path.parse(file).name]?.();
  }
  return written;
};
syncBuiltinESMExports();
await import('../../dist/app/sandbox/worker.js');
