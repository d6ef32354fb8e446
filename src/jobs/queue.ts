import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { type Job, Jobs, type NewJob, type Store } from '../store/index.js';

export interface Attempt extends Job {
  /** Time to say what went wrong where people will see it. */
  readonly isOverdue: boolean;
  /** The process ended during the attempt before this one. */
  readonly wasCutShort: boolean;
  /** Aborted when the server stops before the job ends. The job then runs again after the restart. */
  readonly signal: AbortSignal;
  /** Makes a JSON value the `checkpoint` of later attempts. */
  readonly save: (checkpoint: unknown) => Promise<void>;
  /** For work that this job finds for other lanes. */
  readonly queue: Pick<Queue, 'add' | 'repeat'>;
}

export interface Worker {
  /** Throws to be tried again, so it must be safe to repeat. */
  run(attempt: Attempt): Promise<void>;
  /** How long the error itself asks us to wait, as a rate limit does. */
  waitAskedBy(error: unknown): number | undefined;
}

/** No later attempt could do better, so the job is dropped. */
export class PermanentError extends Error {
  override readonly name = 'PermanentError';
}

export type Ending = 'done' | 'retried' | 'failed';

export interface QueueLog {
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

export interface QueuePolicy {
  /** More than one, so that a huge job does not hold up every other lane. */
  readonly concurrency: number;
  /** The wait after each failed attempt. When they run out, the job is dropped. */
  readonly delaysMs: readonly number[];
  /** The first attempt that is overdue. */
  readonly overdueFrom: number;
  /** A job that has run for `afterMs` gives up its place to a waiting one, while fewer than `most` run in all. */
  readonly overtaking?: { readonly afterMs: number; readonly most: number };
}

const HOURLY_FOR_A_DAY = Array<number>(23).fill(3600);

export const queuePolicy = (firstDelayMs: number): QueuePolicy => ({
  concurrency: 2,
  delaysMs: [1, 3, 9, 30, 90, 300, 900, 1800, ...HOURLY_FOR_A_DAY].map((factor) => factor * firstDelayMs),
  overdueFrom: 4,
  overtaking: { afterMs: 5000, most: 4 },
});

const STORE_RETRY_MS = 5000;

/** Runs the jobs in the store until they succeed. One process works a store's queue. */
export class Queue {
  private readonly jobs: Jobs;
  /** With the time that each began. */
  private readonly running = new Map<Promise<void>, number>();
  private readonly interruption = new AbortController();
  private cutShort = new Set<number>();
  private dispatching = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private isOpen = false;
  private isWaking = false;

  constructor(
    store: Store,
    private readonly worker: Worker,
    private readonly log: QueueLog,
    private readonly policy: QueuePolicy,
    private readonly onEnding?: (ending: Ending) => void,
  ) {
    this.jobs = new Jobs(store);
  }

  async start(): Promise<void> {
    this.cutShort = new Set(await this.jobs.requeueRunning());
    this.isOpen = true;
    this.wake();
  }

  /** Resolves once the job is on disk. */
  async add(job: NewJob, delayMs = 0): Promise<void> {
    await this.jobs.add(job, Date.now() + delayMs);
    this.wake();
  }

  /** Adds the lane's latest job again, if it had one. */
  async repeat(lane: string, delivery: string, delayMs = 0): Promise<void> {
    const payload = await this.jobs.lastPayload(lane);
    if (payload !== undefined) await this.add({ delivery, lane, payload }, delayMs);
  }

  /** Starts nothing more, and waits for running jobs. Those that outlast `graceMs` are left for the next start. */
  async stop(graceMs: number): Promise<void> {
    this.isOpen = false;
    await this.dispatching;
    clearTimeout(this.timer);
    await new Promise((resolve) => {
      this.timer = setTimeout(resolve, graceMs);
      void Promise.all(this.running.keys()).then(resolve);
    });
    clearTimeout(this.timer);
    this.interruption.abort();
  }

  /** Webhooks that are waiting get their answers first, and a burst of them makes one look at the table. */
  private wake(): void {
    if (this.isWaking) return;
    this.isWaking = true;
    this.dispatching = this.dispatching
      .then(async () => {
        await setImmediate();
        this.isWaking = false;
        await this.dispatch();
      })
      .catch((err: unknown) => {
        this.log.error({ err }, 'Could not read the job queue');
        this.wakeIn(STORE_RETRY_MS);
      });
  }

  private wakeIn(delayMs: number): void {
    clearTimeout(this.timer);
    if (this.isOpen && delayMs < Infinity) this.timer = setTimeout(() => this.wake(), delayMs);
  }

  /** Zero when another job may start now, and infinite when one must end first. */
  private timeUntilRoom(): number {
    const { concurrency, overtaking: { afterMs, most } = { afterMs: 0, most: concurrency } } = this.policy;
    if (this.running.size >= most) return Infinity;
    const blocking = [...this.running.values()].at(-concurrency);
    return blocking === undefined ? 0 : Math.max(0, blocking + afterMs - Date.now());
  }

  private async dispatch(): Promise<void> {
    while (this.isOpen) {
      const waitMs = this.timeUntilRoom();
      if (waitMs > 0) return this.wakeIn(waitMs);
      await this.jobs.handOver();
      const job = await this.jobs.claim(Date.now());
      if (job === undefined) return this.wakeIn(Math.max(0, ((await this.jobs.nextDue()) ?? Infinity) - Date.now()));
      const work = this.attempt(job).finally(() => {
        this.running.delete(work);
        this.wake();
      });
      this.running.set(work, Date.now());
    }
  }

  private async attempt(job: Job): Promise<void> {
    const { signal } = this.interruption;
    const { delaysMs, overdueFrom } = this.policy;
    try {
      if (job.attempt > delaysMs.length + 1) throw new PermanentError('The process ended during its last attempt');
      const save = (checkpoint: unknown) => this.jobs.saveCheckpoint(job.id, checkpoint);
      const [isOverdue, wasCutShort] = [job.attempt >= overdueFrom, this.cutShort.delete(job.id)];
      await this.worker.run({ ...job, isOverdue, wasCutShort, signal, save, queue: this });
    } catch (error) {
      if (!signal.aborted) await this.retry(job, error);
      return;
    }
    await this.record(job, 'done', () => this.jobs.finish(job.id, 'done'));
  }

  private retry(job: Job, err: unknown): Promise<void> {
    const { id, lane, attempt } = job;
    const askedMs = this.worker.waitAskedBy(err);
    const delayMs = err instanceof PermanentError ? undefined : this.policy.delaysMs[attempt - 1];
    if (delayMs === undefined && askedMs === undefined) {
      this.log.error({ err, job: id, lane, attempt }, 'A job failed for the last time');
      return this.record(job, 'failed', () => this.jobs.finish(id, 'failed'));
    }
    const waitMs = Math.max(delayMs ?? 0, askedMs ?? 0);
    this.log.warn({ err, job: id, lane, attempt, waitMs }, 'A job failed and will be tried again');
    // Being told to wait is no fault of the job's.
    const attempts = askedMs === undefined ? attempt : attempt - 1;
    return this.record(job, 'retried', () => this.jobs.postpone(id, Date.now() + waitMs, attempts));
  }

  /** Keeps trying, as on a full disk: a job that stayed marked as running would hold its lane until a restart. */
  private async record(job: Job, ending: Ending, write: () => Promise<void>): Promise<void> {
    const { signal } = this.interruption;
    while (!signal.aborted) {
      try {
        await write();
        return this.onEnding?.(ending);
      } catch (err) {
        this.log.error({ err, job: job.id }, 'Could not record the end of an attempt');
        await sleep(STORE_RETRY_MS, undefined, { signal }).catch(() => undefined);
      }
    }
  }
}
