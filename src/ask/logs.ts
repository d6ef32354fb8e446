import type { Run } from '../runtime/index.js';

export interface LogLine {
  /** ISO. */
  readonly time?: string;
  readonly message: string;
  readonly url?: string;
}

/** `source` names the system, such as Datadog, and `url` opens the same search there. */
export type LogResult = { readonly source: string; readonly url?: string } & (
  | { readonly state: 'errors'; readonly lines: readonly LogLine[]; readonly more?: boolean }
  /** The run has logs, all were searched, and none is an error. */
  | { readonly state: 'clean' }
  /** No logs, a time-out or a refusal. `reason` is a plain sentence. */
  | { readonly state: 'not-checked'; readonly reason: string }
);

/** Finds one run's logs. It reports its own failures as `not-checked`. */
export type LogSearch = (run: Run) => Promise<LogResult>;
