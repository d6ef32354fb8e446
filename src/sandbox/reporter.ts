import { writeSync } from 'node:fs';
import { getHeapSpaceStatistics } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { type AnalysisProgress, type Status, STATUS_FD, type FileWork } from './protocol.js';

const PROGRESS_INTERVAL_MS = 100;

const send = (status: Status): void => void writeSync(STATUS_FD, `${JSON.stringify(status)}\n`);

/** Young objects are left out, as the limit leaves them out. */
const heldMegabytes = (): number =>
  getHeapSpaceStatistics().reduce(
    (sum, space) => sum + (space.space_name.startsWith('new_') ? 0 : space.space_used_size),
    0,
  ) /
  2 ** 20;

/** Tells the supervisor what the analysis process is doing. */
export class Reporter {
  /** Whether to name each file. That wakes the supervisor several times a model, so it is done only after a failure. */
  traced = false;
  #work: FileWork | undefined;
  #serial = 0;
  #progressAt = -Infinity;
  /** The serial number of the work in progress, or 0, for the watchdog. */
  readonly #current = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

  constructor() {
    new Worker(new URL('./watchdog.js', import.meta.url), { workerData: this.#current }).unref();
  }

  get work(): FileWork | undefined {
    return this.#work;
  }

  startWork(work: FileWork): void {
    this.#work = work;
    if (this.traced) send({ kind: 'work', work: { ...work, heapMegabytes: heldMegabytes() } });
    Atomics.store(this.#current, 0, ++this.#serial);
  }

  endWork(): void {
    if (!this.#work) return;
    this.#work = undefined;
    Atomics.store(this.#current, 0, 0);
    if (this.traced) send({ kind: 'work' });
  }

  progress(progress: AnalysisProgress): void {
    this.endWork();
    if (progress.done < progress.total && performance.now() - this.#progressAt < PROGRESS_INTERVAL_MS) return;
    this.#progressAt = performance.now();
    send({ kind: 'progress', ...progress });
  }
}
