import { firstParentLine, type Repository, runGit } from '../git/index.js';
import { withoutPullNumber } from '../report/text.js';

/** What one merge, squash, rebase or direct commit brought to the branch. */
export interface MergedChange {
  /** The branch before and after it. */
  readonly base: string;
  readonly head: string;
  /** How many commits of the branch's own line it spans: more than one only for a rebase. */
  readonly commits: number;
  readonly pullRequest?: number;
  readonly title: string;
  readonly author: string;
  /** When it landed, in milliseconds. */
  readonly time: number;
}

/** Why there are no older changes. */
export type HistoryEnd = 'first-commit' | 'shallow-clone' | 'limit';

export const MAX_COMMITS = 1000;
/** GitHub writes all the commits of a rebase within moments. */
const TOGETHER_MS = 3000;

/** The committer of each commit that has one parent and was committed after it was written, as by a rebase. */
async function rewrittenCommits({ root }: Repository, tip: string): Promise<Map<string, string>> {
  const format = ['--no-commit-header', '--format=%H%x00%P%x00%at%x00%ct%x00%cn <%ce>'];
  const log = await runGit(root, ['rev-list', '--first-parent', `--max-count=${MAX_COMMITS}`, ...format, tip, '--']);
  const rewritten = new Map<string, string>();
  for (const line of log.trim().split('\n')) {
    const [sha = '', parents = '', written, committed, committer = ''] = line.split('\0');
    if (!parents.includes(' ') && (Number(committed) - Number(written)) * 1000 > TOGETHER_MS)
      rewritten.set(sha, committer);
  }
  return rewritten;
}

/** Newest first. Git keeps no trace of a rebased pull request, so its commits are known by who made them and when. */
export async function mergedChanges(
  repository: Repository,
  tip: string,
): Promise<{ readonly changes: readonly MergedChange[]; readonly end: HistoryEnd }> {
  const { commits: all, shallow } = await firstParentLine(repository, tip);
  const rewritten = await rewrittenCommits(repository, tip);
  const [oldest, ...commits] = all.slice(-MAX_COMMITS - 1);
  const changes: MergedChange[] = [];
  let base = oldest?.sha ?? tip;
  let lastRebaser: string | undefined;
  for (const { sha, time, author, subject, pullRequest } of commits) {
    const rebaser = pullRequest === undefined ? rewritten.get(sha) : undefined;
    const last = changes.at(-1);
    if (last && rebaser !== undefined && rebaser === lastRebaser && Math.abs(time - last.time) <= TOGETHER_MS) {
      changes.splice(-1, 1, { ...last, head: sha, commits: last.commits + 1, time });
    } else {
      const title = withoutPullNumber(subject);
      changes.push({ base, head: sha, commits: 1, pullRequest, title, author, time });
    }
    [base, lastRebaser] = [sha, rebaser];
  }
  const end = all.length > MAX_COMMITS + 1 ? 'limit' : shallow ? 'shallow-clone' : 'first-commit';
  return { changes: changes.reverse(), end };
}
