import { createHash } from 'node:crypto';
import type { Impact } from '../impact/index.js';
import { renderSuggestion } from '../report/index.js';
import type { Diff } from '../review/hunks.js';
import { type BreakingRename, breakingRenames, suggestOldName, type Trial } from '../review/suggestions.js';
import { statusOf } from './errors.js';
import type { ConnectedPull } from './pull-request.js';

/** Each costs an analysis or two, and a notification. */
const MAX_SUGGESTIONS = 5;

/** Names the column and not the line, so it outlives pushes. */
function markerOf({ model, from }: BreakingRename): string {
  return `<!-- callisto:suggestion ${createHash('sha256').update(`${model.id} ${from}`).digest('hex').slice(0, 16)} -->`;
}

/** GitHub lists outdated and resolved threads too, so what it holds is the only record needed. */
export async function ensureSuggestions(
  target: ConnectedPull,
  login: string,
  diff: Diff,
  impact: Impact,
  trial: Trial,
): Promise<void> {
  const { octokit, owner, repo, number } = target;
  const renames = breakingRenames(impact).slice(0, MAX_SUGGESTIONS);
  if (renames.length === 0) return;
  const pull = { owner, repo, pull_number: number };
  const comments = await octokit.paginate(octokit.rest.pulls.listReviewComments, { ...pull, per_page: 100 });
  for (const rename of renames) {
    const marker = markerOf(rename);
    if (comments.some(({ user, body }) => user?.login === login && body.startsWith(marker))) continue;
    const suggestion = await suggestOldName(diff, impact, rename, trial);
    if (suggestion === undefined) continue;
    const body = `${marker}\n${renderSuggestion({ ...rename, ...suggestion })}`;
    const place = { commit_id: diff.headSha, path: suggestion.file, line: suggestion.line, side: 'RIGHT' } as const;
    await octokit.rest.pulls.createReviewComment({ ...pull, ...place, body }).catch((error: unknown) => {
      // A 422 means that the line is not in GitHub's diff, which can differ from git's for a very large file.
      if (statusOf(error) !== 422) throw error;
    });
  }
}
