/** What is kept of a pull request. Plain JSON; times are milliseconds since the epoch. */
import type { Impact } from '../../impact/index.js';
import type { FullHeadline } from '../../report/full-report.js';
import type { Notice, ReportContext } from '../../report/index.js';
import type { Actual } from '../../runtime/index.js';

export interface Pull {
  /** What stands for it in a URL: its number, `work-tree` for a checkout's own change, or a commit's hash. */
  readonly id: string;
  readonly number?: number;
  readonly title: string;
  readonly author?: string;
  /** `local`: a checkout's own change, which need not be a pull request yet. */
  readonly state: 'open' | 'draft' | 'merged' | 'closed' | 'local';
  /** Its page on GitHub. */
  readonly url?: string;
  readonly base?: string;
  readonly branch?: string;
  /** Of its last new report, or of its merge or closing. */
  readonly updatedAt: number;
  readonly mergedAt?: number;
}

/** What one analysis found, or why there was none. */
export type Finding = { readonly kind: 'reviewed'; readonly impact: Impact; readonly context: ReportContext } | Notice;

/** What a list shows of a report. */
export interface ReportSummary {
  readonly id: string;
  /** Absent for the work tree. */
  readonly headSha?: string;
  readonly createdAt: number;
  readonly headline: FullHeadline;
  /** The names of the first few edited models, worst first, and how many there are. */
  readonly edited: readonly string[];
  readonly editedCount: number;
}

/** Production's figures since the merge, or why there are none. */
export type Actuals<Job = Actual> =
  | { readonly state: 'measured'; readonly jobs: readonly Job[] }
  /** `not-merged` and `waiting` (for production to run) may yet have some. `none` never will. */
  | { readonly state: 'not-merged' | 'waiting' | 'none' };
