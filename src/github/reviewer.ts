import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'probot';
import {
  type Attempt,
  InputError,
  mirrorPullRequest,
  reviewChange,
  type Worker,
  type Workspace,
} from '../app/index.js';
import { type CheckResult, completeCheckRun, resumeCheckRun, startCheckRun } from './check-run.js';
import type { AppClient } from './client.js';
import { ensureComment, findOwnComment } from './comment.js';
import { noticeOutcome, type Outcome, reviewOutcome } from './outcome.js';
import { currentRevision, PULL_REQUEST, type Revision, type Target } from './pull-request.js';
import { rateLimitWait } from './rate-limit.js';
import { publicMessage } from './redact.js';

const superseded = (headSha: string): CheckResult => noticeOutcome({ kind: 'superseded' }, headSha).check;

/** Brings one pull request's comment and check run up to date. */
export class Reviewer implements Worker {
  constructor(
    private readonly client: AppClient,
    private readonly workspace: Workspace,
    private readonly log: Logger,
  ) {}

  waitAskedBy(error: unknown): number | undefined {
    return rateLimitWait(error);
  }

  async run(attempt: Attempt): Promise<void> {
    const target = await this.client.connect(PULL_REQUEST.parse(attempt.payload));
    const revision = await currentRevision(target);
    const earlier = await resumeCheckRun(target, attempt);
    const resumed = earlier?.headSha === revision?.headSha ? earlier : undefined;
    if (earlier && !resumed) await completeCheckRun(target, earlier, superseded(earlier.headSha));
    if (revision === undefined) return;

    const { headSha } = revision;
    const run = resumed ?? (await startCheckRun(target, attempt, headSha));
    const orGiveUp = (error: unknown): Outcome => {
      if (!attempt.isOverdue || attempt.signal.aborted || rateLimitWait(error) !== undefined) throw error;
      return this.failure(error, headSha);
    };
    const outcome = await this.analyse(target, revision, attempt).catch(orGiveUp);
    const result = await this.comment(target, revision, outcome).catch((error) => orGiveUp(error).check);
    await completeCheckRun(target, run, result);
    this.log.info({ lane: attempt.lane, headSha, conclusion: result.conclusion }, 'Reviewed a pull request');
  }

  /** Throws what another attempt might mend. */
  private async analyse(target: Target, revision: Revision, attempt: Attempt): Promise<Outcome> {
    const { repositoryId, repositoryUrl, cloneUrl, token, number } = target;
    const { headSha, baseBranch } = revision;
    const source = { cloneUrl, token, number, baseBranch };
    const { dir, base, head } = await mirrorPullRequest(this.workspace.dataDir, repositoryId, source, attempt.signal);
    if (head !== headSha)
      throw new Error(`refs/pull/${number}/head is at ${head}, but the pull request is at ${headSha}`);
    try {
      return reviewOutcome(await reviewChange(this.workspace, { repository: dir, base, head }), headSha, repositoryUrl);
    } catch (error) {
      // A stop can kill the analysis, so it gets a second chance. More would only repeat a slow failure.
      if (attempt.signal.aborted || (attempt.attempt === 1 && !(error instanceof InputError))) throw error;
      return this.failure(error, headSha);
    }
  }

  /** Returns how the check run should end. */
  private async comment(target: Target, revision: Revision, outcome: Outcome): Promise<CheckResult> {
    const existing = await findOwnComment(target, await this.client.ownLogin());
    // Asked last, to leave a push the least time to slip in. If one does, its own job follows this one.
    if (!isDeepStrictEqual(await currentRevision(target), revision)) return superseded(revision.headSha);
    if (existing !== undefined || outcome.startsComment) await ensureComment(target, existing, outcome.comment);
    return outcome.check;
  }

  private failure(err: unknown, headSha: string): Outcome {
    this.log.error({ err, headSha }, 'Could not review a pull request');
    const kind = err instanceof InputError ? 'bad-input' : 'internal-error';
    return noticeOutcome({ kind, message: publicMessage(err, this.workspace.dataDir) }, headSha);
  }
}
