import type { z } from 'zod';
import { isDiskFull, type Job, type NewJob } from '../store/index.js';

export type { NewJob };

/** What a handler or a route may ask of the queue. */
export interface JobQueue {
  /** Resolves once the job is on disk. */
  add(job: NewJob, delayMs?: number): Promise<void>;
  /** Adds the lane's latest job again, if it had one. */
  repeat(lane: string, delivery: string, delayMs?: number): Promise<void>;
  latest(lane: string): Promise<{ readonly createdAt: number; readonly state: string } | undefined>;
}

export interface Attempt extends Job {
  /** The quick retries are used up, so a failure should be shown to users. */
  readonly isOverdue: boolean;
  /** The process ended during the previous attempt. */
  readonly wasCutShort: boolean;
  /** Aborted when the server stops before the job ends. The job then runs again after the restart. */
  readonly signal: AbortSignal;
  /** Makes a JSON value the `checkpoint` of later attempts. */
  readonly save: (checkpoint: unknown) => Promise<void>;
  readonly queue: JobQueue;
}

export interface Handler<Payload = unknown> {
  readonly schema: z.ZodType<Payload>;
  /** Throws to be tried again, so it must be safe to repeat. */
  run(payload: Payload, attempt: Attempt): Promise<void>;
  /** How long the error itself asks us to wait, as a rate limit does. */
  askedWaitMs?(error: unknown): number | undefined;
}

/** By job kind. Kinds are stored, so renaming one takes a migration. */
export type Handlers = Readonly<Record<string, Handler>>;

/** No later attempt could do better, so the job is dropped. */
export class PermanentError extends Error {
  override readonly name = 'PermanentError';
}

/** On a full disk the queue cannot record a retry, so that failure is shown at once. */
export const shouldShowFailure = ({ isOverdue }: Attempt, error: unknown): boolean => isOverdue || isDiskFull(error);
