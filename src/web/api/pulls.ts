import type { Actuals, Pull, ReportSummary } from '../../app/pulls/pull.js';
import type { Impact } from '../../impact/index.js';
import type { FullActual, FullReport } from '../../report/full-report.js';

export type * from '../../report/full-report.js';
export type { Actuals, Pull, ReportSummary };

export interface ListedPull extends Pull {
  /** Absent for a change in a checkout that has not been analysed yet. Opening it does that. */
  readonly latest?: ReportSummary;
}

/** `GET /pulls?state=open|merged|closed&q=WORDS&page=1`, the last updated first. `open` includes drafts and `local`. */
export interface PullsResponse {
  readonly pulls: readonly ListedPull[];
  /** How many match, on all pages. */
  readonly total: number;
  readonly page: number;
  readonly pageSize: number;
}

export type Report = ReportSummary &
  (
    | {
        readonly kind: 'reviewed';
        readonly sections: FullReport;
        /** The JSON of `callisto impact`. */
        readonly impact: Impact;
        /** The comment, for "Copy as Markdown". */
        readonly markdown: string;
      }
    /** The headline says why, and `message` has the details, in lines. */
    | { readonly kind: 'not-analysed'; readonly message?: string }
  );

/** `GET /pulls/:id?report=ID`. It is 404 for an unknown pull request or report. */
export interface PullResponse {
  readonly pull: Pull;
  /** One for each commit that was reviewed, newest first. */
  readonly reports: readonly ReportSummary[];
  /** The one asked for, or else the newest. */
  readonly report: Report;
  /** Estimate against actual, for the report that was merged. */
  readonly actuals: Actuals<FullActual>;
  /** Plain sentences to show above the report. */
  readonly notes: readonly string[];
}
