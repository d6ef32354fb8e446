import { findMergeBase, GitError, openRepository, RepositoryError, resolveCommit, runGit } from '../git/index.js';

interface PullCommits {
  readonly headSha: string;
  readonly baseBranch: string;
  /** A commit that the base branch is known to have reached. */
  readonly baseSha: string;
}

async function ifPresent<T>(lookUp: Promise<T>): Promise<T | undefined> {
  try {
    return await lookUp;
  } catch (error) {
    if (error instanceof RepositoryError || error instanceof GitError) return undefined;
    throw error;
  }
}

export async function hasCommit(dir: string, commit: string): Promise<boolean> {
  return (await ifPresent(resolveCommit(await openRepository(dir), commit))) !== undefined;
}

/** A shallow clone can give a wrong merge base, and a partial one lacks files. */
async function isWhole(root: string): Promise<boolean> {
  if ((await runGit(root, ['rev-parse', '--is-shallow-repository'])).trim() === 'true') return false;
  return !/^remote\..*\.promisor$/m.test(await runGit(root, ['config', '--list', '--name-only']));
}

/** The repository around `folder` and its tip of the base branch, if it holds all that a review reads. */
export async function checkoutHolding(
  folder: string,
  { headSha, baseBranch, baseSha }: PullCommits,
): Promise<{ readonly repository: string; readonly base: string } | undefined> {
  const repository = await ifPresent(openRepository(folder));
  if (!repository || !(await isWhole(repository.root)) || !(await hasCommit(repository.root, headSha)))
    return undefined;
  for (const ref of [`refs/remotes/origin/${baseBranch}`, `refs/heads/${baseBranch}`]) {
    const base = await ifPresent(resolveCommit(repository, ref));
    const isRecent = base !== undefined && (await ifPresent(findMergeBase(repository, base, baseSha))) === baseSha;
    if (isRecent) return { repository: repository.root, base };
  }
  return undefined;
}
