import type { Review } from '../app/index.js';
import { type Notice, renderCheck, renderComment, renderNotice } from '../report/index.js';
import type { CheckResult } from './check-run.js';

/** What to post for one commit. */
export interface Outcome {
  readonly check: CheckResult;
  readonly comment: string;
  /** A notice only replaces an earlier report, which would otherwise mislead. */
  readonly startsComment: boolean;
}

const NOTICE_CONCLUSIONS: Record<Notice['kind'], CheckResult['conclusion']> = {
  'no-dbt-change': 'success',
  superseded: 'cancelled',
  // Settings come from the base, so a failure would block the very pull request that mends them.
  'bad-input': 'neutral',
  'internal-error': 'failure',
};

export function noticeOutcome(notice: Notice, headSha: string): Outcome {
  const { comment, ...output } = renderNotice(notice, headSha);
  return { check: { ...output, conclusion: NOTICE_CONCLUSIONS[notice.kind] }, comment, startsComment: false };
}

export function reviewOutcome(review: Review, headSha: string, repositoryUrl: string | undefined): Outcome {
  if (review.kind === 'no-dbt-change') return noticeOutcome(review, headSha);
  const { impact, settings, mergeBase } = review;
  const context = { repositoryUrl, mergeBase, headSha };
  return {
    check: { ...renderCheck(impact, context), conclusion: settings.check.conclusions[impact.verdict] },
    comment: renderComment(impact, context),
    startsComment: true,
  };
}
