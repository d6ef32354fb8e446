// npm run bench:server [-- faults ack pulls events]: see docs/benchmarks.md.
import os from 'node:os';
import { acknowledgement } from './acknowledgement.mjs';
import { events, pullRequests } from './capacity.mjs';
import { faultRun } from './faults.mjs';

const { CALLISTO_CORPUS: corpus, CALLISTO_BENCH_SEED: seed = '1' } = process.env;
const PARTS = { faults: () => faultRun(seed), ack: () => acknowledgement(corpus), pulls: pullRequests, events };

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (asked.some((part) => !Object.hasOwn(PARTS, part)) || (!corpus && asked.includes('ack'))) {
  console.error(`Usage: CALLISTO_CORPUS=DIR npm run bench:server -- [${Object.keys(PARTS).join('] [')}]`);
  process.exit(2);
}

console.log(`${os.cpus().length} cores of ${os.cpus()[0].model}, Node ${process.version}, load ${os.loadavg()[0]}`);
for (const part of asked) {
  for (const [measure, result, passes] of await PARTS[part]()) {
    console.log(`| ${measure} | ${result} | ${{ true: 'pass', false: 'miss' }[passes] ?? ''} |`);
    if (passes === false) process.exitCode = 1;
  }
}
