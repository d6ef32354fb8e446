/** What a data route is given and returns. Sign-in, access, limits and errors are dealt with before and after it. */
import type { ServedRepository } from '../explore/repositories/index.js';
import type { Workspace } from '../project/workspace.js';

export const REPOSITORY_PATH = '/api/v1/repositories/:repository';

export interface ApiRequest {
  readonly workspace: Workspace;
  /** The viewer may read it. Call `ask(workspace, repository.scope, text, { ...repository.options })`. */
  readonly repository: ServedRepository;
  /** The present, in milliseconds since the epoch. The example's is fixed. */
  readonly now: number;
  /** Decoded. */
  readonly params: Readonly<Record<string, string>>;
  /** The first value of each name. */
  readonly query: Readonly<Record<string, string>>;
  /** A POST's JSON, not yet validated. */
  readonly body: unknown;
  /** Aborts when the client goes away. */
  readonly signal: AbortSignal;
}

interface Address {
  readonly method: 'GET' | 'POST';
  /** What follows `REPOSITORY_PATH`, such as `/pulls/:id`. */
  readonly path: string;
}

/** A thrown `HttpError` sets the status. An `InputError` or a `ZodError` gives 400, and anything else 500. */
export interface JsonRoute extends Address {
  handle(request: ApiRequest): Promise<object>;
}

/**
 * Answers in NDJSON, a line for each call of `send`. What it throws before the first line is treated as a `JsonRoute`'s
 * error is; afterwards it becomes a last line, `{ "type": "error", "error": message }`.
 */
export interface StreamRoute extends Address {
  stream(request: ApiRequest, send: (line: object) => void): Promise<void>;
}

export type ApiRoute = JsonRoute | StreamRoute;
