import { type Job, Jobs, type NewJob, type Store } from '../store/index.js';

export interface Attempt extends Job {
  /** Time to stop hoping: say what went wrong where people will see it. Only a failure to do that is retried. */
  readonly isOverdue: boolean;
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
}

export const queuePolicy = (firstDelayMs: number): QueuePolicy => ({
  concurrency: 2,
  delaysMs: [1, 3, 9, 30, 90, 300, 900, 1800, 3600].map((factor) => factor * firstDelayMs),
  overdueFrom: 4,
});

const STORE_RETRY_MS = 5000;

/** Runs the jobs in the store until they succeed. One process works a store's queue. */
export class Queue {
  private readonly jobs: Jobs;
  private readonly running = new Set<Promise<void>>();
  private readonly interruption = new AbortController();
  private dispatching = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private isOpen = false;

  constructor(
    store: Store,
    private readonly worker: Worker,
    private readonly log: QueueLog,
    private readonly policy: QueuePolicy,
  ) {
    this.jobs = new Jobs(store);
  }

  async start(): Promise<void> {
    await this.jobs.requeueRunning();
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
      void Promise.all(this.running).then(resolve);
    });
    clearTimeout(this.timer);
    this.interruption.abort();
  }

  private wake(): void {
    this.dispatching = this.dispatching
      .then(() => this.dispatch())
      .catch((err: unknown) => {
        this.log.error({ err }, 'Could not read the job queue');
        this.wakeIn(STORE_RETRY_MS);
      });
  }

  private wakeIn(delayMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.wake(), delayMs);
  }

  private async dispatch(): Promise<void> {
    while (this.isOpen && this.running.size < this.policy.concurrency) {
      const job = await this.jobs.claim(Date.now());
      if (job === undefined) {
        const due = await this.jobs.nextDue();
        if (due !== undefined) this.wakeIn(Math.max(0, due - Date.now()));
        return;
      }
      const work = this.attempt(job)
        .catch((err: unknown) => this.log.error({ err, job: job.id }, 'Could not record a job; it resumes at restart'))
        .finally(() => {
          this.running.delete(work);
          this.wake();
        });
      this.running.add(work);
    }
  }

  private async attempt(job: Job): Promise<void> {
    const { signal } = this.interruption;
    try {
      const save = (checkpoint: unknown) => this.jobs.saveCheckpoint(job.id, checkpoint);
      await this.worker.run({ ...job, isOverdue: job.attempt >= this.policy.overdueFrom, signal, save, queue: this });
    } catch (error) {
      if (!signal.aborted) await this.retry(job, error);
      return;
    }
    if (!signal.aborted) await this.jobs.finish(job.id, 'done');
  }

  private async retry({ id, lane, attempt }: Job, err: unknown): Promise<void> {
    const delayMs = this.policy.delaysMs[attempt - 1];
    if (delayMs === undefined) {
      this.log.error({ err, job: id, lane, attempt }, 'A job failed for the last time');
      return this.jobs.finish(id, 'failed');
    }
    const waitMs = Math.max(delayMs, this.worker.waitAskedBy(err) ?? 0);
    this.log.warn({ err, job: id, lane, attempt, waitMs }, 'A job failed and will be tried again');
    return this.jobs.postpone(id, Date.now() + waitMs);
  }
}
