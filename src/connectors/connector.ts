import { z } from 'zod';
import type { Observations } from '../runtime/index.js';

export interface Batch {
  readonly observations: Observations;
  /** Everything up to here has now been given. It is stored in the same transaction as the batch. */
  readonly watermark: number;
}

export interface SyncWindow {
  /** Absent the first time. A feed reads from before it, for rows that arrive late. */
  readonly watermark?: number;
  readonly now: number;
  readonly signal: AbortSignal;
}

/** One stream with its own watermark, so that a missing grant costs only that stream. */
export interface Feed {
  /** Such as `snowflake/query-history`. */
  readonly name: string;
  read(window: SyncWindow): AsyncIterable<Batch>;
}

/** A system that is polled. It only ever reads. */
export interface Connector {
  readonly feeds: readonly Feed[];
  close(): Promise<void>;
}

/** Its message names the cause and the fix, holds no secret, and is shown in reports. */
export class ConnectorError extends Error {
  override readonly name = 'ConnectorError';
}

const NETWORK_ERROR = z.object({ cause: z.object({ code: z.string() }) });

/** For a failed `fetch`. It gives the system's code and not the message, which may quote the request. */
export function unreachable(service: string, error: unknown): string {
  const code = NETWORK_ERROR.safeParse(error).data?.cause.code;
  return `${service} could not be reached${code ? ` (${code})` : ''}.`;
}
