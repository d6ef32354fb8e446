import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { type Job, Jobs, type NewJob, type Store } from '../store/index.js';
import { type Attempt, type Handler, type Handlers, type JobQueue, PermanentError } from './handler.js';

type Ending = 'done' | 'retried' | 'failed';

interface QueueLog {
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

interface QueuePolicy {
  /** How many jobs normally run at once. */
  readonly concurrency: number;
  /** The wait after each failed attempt. When they run out, the job is dropped. */
  readonly delaysMs: readonly number[];
  /** The first attempt that is overdue. */
  readonly overdueFrom: number;
  /** A job that has run this long stops counting towards `concurrency`. */
  readonly slowAfterMs: number;
  /** How many slots there are beyond `concurrency`, besides the reserved one. */
  readonly extraSlots: number;
}

const HOURLY_FOR_A_DAY = Array<number>(23).fill(3600);

export const queuePolicy = (firstDelayMs: number): QueuePolicy => ({
  concurrency: 2,
  delaysMs: [1, 3, 9, 30, 90, 300, 900, 1800, ...HOURLY_FOR_A_DAY].map((factor) => factor * firstDelayMs),
  overdueFrom: 4,
  slowAfterMs: 5000,
  extraSlots: 1,
});

const STORE_RETRY_MS = 5000;

/**
 * Runs the jobs in the store until they succeed. One process works a store's queue.
 *
 * A repository with no job running goes first, and the last slot is reserved for one, so no repository can fill them all.
 */
export class Queue implements JobQueue {
  private readonly jobs: Jobs;
  private readonly running = new Map<Promise<void>, { readonly startedAt: number; readonly repositoryId?: number }>();
  private readonly interruption = new AbortController();
  private handlers = new Map<string, Handler>();
  private cutShort = new Set<number>();
  private dispatching = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private isOpen = false;
  private isWaking = false;

  constructor(
    store: Store,
    private readonly log: QueueLog,
    private readonly policy: QueuePolicy,
    private readonly onEnding?: (ending: Ending) => void,
  ) {
    this.jobs = new Jobs(store);
  }

  async start(handlers: Handlers): Promise<void> {
    this.handlers = new Map(Object.entries(handlers));
    this.cutShort = new Set(await this.jobs.requeueRunning());
    this.isOpen = true;
    this.wake();
  }

  async add(job: NewJob, delayMs = 0): Promise<void> {
    await this.jobs.add(job, Date.now() + delayMs);
    this.wake();
  }

  async repeat(lane: string, delivery: string, delayMs = 0): Promise<void> {
    const latest = await this.latest(lane);
    if (latest) await this.add({ ...latest, delivery }, delayMs);
  }

  latest(lane: string) {
    return this.jobs.latest(lane);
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

  /** Deferred, so that waiting webhooks are answered first and a burst of them causes one dispatch. */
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

  private async dispatch(): Promise<void> {
    const { concurrency, slowAfterMs, extraSlots } = this.policy;
    const sharedSlots = concurrency + extraSlots;
    while (this.isOpen && this.running.size <= sharedSlots) {
      const running = [...this.running.values()];
      const waitMs = (running.at(-concurrency)?.startedAt ?? -Infinity) + slowAfterMs - Date.now();
      if (waitMs > 0) return this.wakeIn(waitMs);
      const busy = running.flatMap(({ repositoryId }) => repositoryId ?? []);
      const excluded = running.length < sharedSlots ? [] : busy;
      await this.jobs.handOver();
      const job = (await this.jobs.claim(Date.now(), busy)) ?? (await this.jobs.claim(Date.now(), excluded));
      if (!job) return this.wakeIn(Math.max(0, ((await this.jobs.nextDue(excluded)) ?? Infinity) - Date.now()));
      const work = this.attempt(job).finally(() => {
        this.running.delete(work);
        this.wake();
      });
      this.running.set(work, { startedAt: Date.now(), repositoryId: job.repositoryId });
    }
  }

  private async attempt(job: Job): Promise<void> {
    const { signal } = this.interruption;
    const { delaysMs, overdueFrom } = this.policy;
    try {
      if (job.attempt > delaysMs.length + 1) throw new PermanentError('The process ended during its last attempt');
      const save = (checkpoint: unknown) => this.jobs.saveCheckpoint(job.id, checkpoint);
      const [isOverdue, wasCutShort] = [job.attempt >= overdueFrom, this.cutShort.delete(job.id)];
      await this.run({ ...job, isOverdue, wasCutShort, signal, save, queue: this });
    } catch (error) {
      if (!signal.aborted) await this.retry(job, error);
      return;
    }
    await this.record(job, 'done', () => this.jobs.finish(job.id, 'done'));
  }

  private run(attempt: Attempt): Promise<void> {
    const handler = this.handlers.get(attempt.kind);
    // Retried, since a restart may bring its surface back.
    if (!handler) throw new Error(`Nothing that is set up here handles a job of kind ${attempt.kind}`);
    const { success, data, error } = handler.schema.safeParse(attempt.payload);
    if (!success) throw new PermanentError(`The payload is not that of a ${attempt.kind} job`, { cause: error });
    return handler.run(data, attempt);
  }

  private retry(job: Job, err: unknown): Promise<void> {
    const { id, lane, attempt } = job;
    const askedMs = this.handlers.get(job.kind)?.askedWaitMs?.(err);
    const delayMs = err instanceof PermanentError ? undefined : this.policy.delaysMs[attempt - 1];
    if (delayMs === undefined && askedMs === undefined) {
      this.log.error({ err, job: id, lane, attempt }, 'A job failed for the last time');
      return this.record(job, 'failed', () => this.jobs.finish(id, 'failed'));
    }
    const waitMs = Math.max(delayMs ?? 0, askedMs ?? 0);
    this.log.warn({ err, job: id, lane, attempt, waitMs }, 'A job failed and will be tried again');
    // A rate limit does not use up an attempt.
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
