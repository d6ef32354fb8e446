// The entry point of the analysis process. Its one argument is the data folder.
import { writeSync } from 'node:fs';
import type { FileTree } from '../../dbt/index.js';
// Past the store's index, which would load the query builder.
import { AnalysisCache } from '../../store/cache.js';
import { buildDigest } from './build-digest.js';
import { type FromWorker, type Side, STATUS_FD, type Task, type ToWorker } from './protocol.js';
import { thinned } from './statuses.js';
import { type Host, perform } from './tasks.js';

type Texts = Awaited<ReturnType<FileTree['read']>>;

const [, , dataDir = ''] = process.argv;
const cache = new AnalysisCache({ dataDir, salt: buildDigest() });
const awaitedReads = new Map<number, (texts: Texts) => void>();
const memory: Host['memory'] = {};
let requests = 0;

const send = (message: FromWorker): void => void process.send?.(message);
const report = thinned((status) => void writeSync(STATUS_FD, `${JSON.stringify(status)}\n`));

function read(side: Side, paths: readonly string[]): Promise<Texts> {
  report({ kind: 'between' });
  return new Promise((resolve) => {
    awaitedReads.set(++requests, resolve);
    send({ kind: 'read', request: requests, side, paths });
  });
}

async function run(task: Task): Promise<void> {
  try {
    send({ kind: 'answer', answer: await perform(task, { cache, read, report, memory }) });
    cache.flush();
  } catch (error) {
    cache.flush();
    send({ kind: 'error', error: error instanceof Error ? error : new Error(String(error)) });
  }
}

process.on('message', (message: ToWorker) => {
  if (message.kind === 'task') return void run(message.task);
  if (message.kind === 'stop') return process.disconnect();
  awaitedReads.get(message.request)?.(message.texts);
  awaitedReads.delete(message.request);
});
process.on('disconnect', () => {
  cache.close();
  // The CLI waits for this process, and ending by itself would first take the heap apart.
  process.exit();
});
