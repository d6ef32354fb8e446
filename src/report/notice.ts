import type { FullHeadline } from './full-report.js';
import { asComment, type CheckOutput } from './report.js';
import { renderMarkdownTemplate } from './templates.js';
import { clip } from './text.js';
import { shortHash } from './view.js';

/** Why a commit has no report. */
export type Notice =
  | { readonly kind: 'no-dbt-change' }
  | { readonly kind: 'superseded' }
  /** `bad-input` is for the repository's owners to mend; `internal-error`, for whoever runs Callisto. */
  | {
      readonly kind: 'bad-input' | 'internal-error';
      readonly message: string;
      /** It comes from a CI job, which has no server or check run to point to. */
      readonly fromJob?: boolean;
    };

const TITLES: Record<Notice['kind'], string> = {
  'no-dbt-change': 'No dbt project changed',
  superseded: 'Not analysed: the pull request has moved on',
  'bad-input': 'Not analysed: something in the repository needs fixing',
  'internal-error': 'Not analysed: Callisto ran into an error',
};

const MAX_LINES = 20;
const MAX_WIDTH = 300;

export const noticeHeadline = ({ kind }: Notice): FullHeadline => ({
  tone: kind === 'no-dbt-change' ? 'no-change' : 'unknown',
  verdict: TITLES[kind],
  reach: '',
});

/** The check run's output, and the comment that replaces an earlier report. */
export function renderNotice(notice: Notice, headSha: string): CheckOutput & { readonly comment: string } {
  const lines = 'message' in notice ? notice.message.trim().split('\n').slice(0, MAX_LINES) : [];
  const summary = renderMarkdownTemplate(notice.kind, {
    commit: shortHash(headSha),
    lines: lines.map((line) => clip(line, MAX_WIDTH)),
    fromJob: 'fromJob' in notice && notice.fromJob,
    aboutSettings: lines.some((line) => /\.callisto\.ya?ml/.test(line)),
  });
  return { title: TITLES[notice.kind], summary, comment: asComment(summary) };
}
