import type { Logger } from 'probot';
import {
  type Attempt,
  githubKey,
  InputError,
  mirrorPullRequest,
  Overlaps,
  RecordedPulls,
  reviewChange,
  type Trial,
  type Worker,
  type Workspace,
} from '../app/index.js';
import type { Notice } from '../report/index.js';
import { addActuals, rememberPredictions } from './actuals.js';
import { type CheckResult, completeCheckRun, resumeCheckRun, startCheckRun } from './check-run.js';
import type { AppClient } from './client.js';
import { ensureComment, findOwnComment } from './comment.js';
import { JOB, pullRequestJob } from './jobs.js';
import {
  type Findings,
  isAcknowledged,
  noticeOutcome,
  type Outcome,
  reviewOutcome,
  type Surroundings,
} from './outcome.js';
import { ifOpen, readRevision, type Revision, type Target } from './pull-request.js';
import { rateLimitWait } from './rate-limit.js';
import { pageOf, recordReport } from './record.js';
import { publicMessage } from './redact.js';
import { requestReviews } from './rerun.js';
import { ensureSuggestions } from './suggestions.js';

interface Reviewed extends Findings {
  readonly trial: Trial;
  /** For the web app, where a public repository's comment withholds what the warehouse adds. */
  readonly inPrivate?: Findings;
}

type Analysis = Notice | Reviewed;

const withholds = ({ withheldConsumers = 0, runHistory }: Findings['impact']): boolean =>
  withheldConsumers > 0 || runHistory?.state === 'withheld';

const superseded = (headSha: string): CheckResult => noticeOutcome({ kind: 'superseded' }, headSha).check;

/** Brings one pull request's comment and check run up to date. */
export class Reviewer implements Worker {
  constructor(
    private readonly client: AppClient,
    private readonly workspace: Workspace,
    private readonly log: Logger,
    private readonly publicUrl?: string,
  ) {}

  waitAskedBy(error: unknown): number | undefined {
    return rateLimitWait(error);
  }

  async run(attempt: Attempt): Promise<void> {
    const target = await this.client.connect(JOB.parse(attempt.payload));
    if ('rerun' in target) return requestReviews(target, attempt);
    const overlaps = new Overlaps(this.workspace.store, target.repositoryId);
    const found = await readRevision(target);
    await new RecordedPulls(this.workspace.store, target.repositoryId).update(found.pull);
    const revision = ifOpen(found);
    if (revision === undefined) await overlaps.forget(target.number);
    if (revision === undefined) await addActuals(this.workspace.store, target, () => this.client.ownLogin());
    await this.review(target, revision, overlaps, attempt);
    for (const number of await overlaps.outdated()) {
      await attempt.queue.add(pullRequestJob(target, number, `refresh #${number} after job ${attempt.id}`));
    }
  }

  private async review(
    target: Target,
    revision: Revision | undefined,
    overlaps: Overlaps,
    attempt: Attempt,
  ): Promise<void> {
    const earlier = await resumeCheckRun(target, attempt);
    const resumed = earlier?.headSha === revision?.headSha ? earlier : undefined;
    if (earlier && !resumed) await completeCheckRun(target, earlier, superseded(earlier.headSha));
    if (revision === undefined) return;

    const { headSha } = revision;
    const run = resumed ?? (await startCheckRun(target, attempt, headSha));
    const orGiveUp = (error: unknown): Notice => {
      if (!attempt.isOverdue || attempt.signal.aborted || rateLimitWait(error) !== undefined) throw error;
      return this.failure(error, headSha);
    };
    const analysis = await this.analyse(target, revision, attempt).catch(orGiveUp);
    const result = await this.report(target, revision, analysis, overlaps).catch(
      (error) => noticeOutcome(orGiveUp(error), headSha).check,
    );
    await completeCheckRun(target, run, result);
    this.log.info({ lane: attempt.lane, headSha, conclusion: result.conclusion }, 'Reviewed a pull request');

    // Last, as trying a fix takes another analysis, which the verdict need not wait for.
    if (analysis.kind !== 'reviewed' || target.group || result.conclusion === 'cancelled') return;
    if (isAcknowledged(analysis, revision)) return;
    const login = await this.client.ownLogin();
    await ensureSuggestions(target, login, analysis, analysis.impact, analysis.trial).catch(orGiveUp);
  }

  /** Throws what another attempt might mend. */
  private async analyse(target: Target, revision: Revision, attempt: Attempt): Promise<Analysis> {
    const { headSha, baseBranch, isPublic } = revision;
    const { repositoryId, cloneUrl, token, number, group } = target;
    // A queue's branch holds both the group's commit and the one that it was made on.
    const source = { cloneUrl, token, number, baseBranch: group?.branch ?? baseBranch };
    const { dir, ...tips } = await mirrorPullRequest(this.workspace.dataDir, repositoryId, source, attempt.signal);
    const [base, fetched] = group ? [group.baseSha, tips.base] : [tips.base, tips.head];
    if (fetched !== headSha) throw new Error(`Fetched ${fetched}, but the commit to review is ${headSha}`);
    const request = { repository: dir, base, cloneUrl, credentials: { token }, repositoryKey: githubKey(repositoryId) };
    const reviewAt = (head: string, showWarehouse = !isPublic) =>
      reviewChange(this.workspace, { ...request, head, showWarehouse });
    const trial: Trial = async (head) => {
      const tried = await reviewAt(head);
      return tried.kind === 'reviewed' ? tried.impact : undefined;
    };
    try {
      const review = await reviewAt(headSha);
      if (review.kind !== 'reviewed') return review;
      const whole = this.publicUrl && !group && withholds(review.impact) ? await reviewAt(headSha, true) : undefined;
      return { ...review, dir, trial, inPrivate: whole?.kind === 'reviewed' ? { ...whole, dir } : undefined };
    } catch (error) {
      // A stop can kill the analysis, so it gets a second chance. More would only repeat a slow failure.
      if (attempt.signal.aborted || (attempt.attempt === 1 && !(error instanceof InputError))) throw error;
      return this.failure(error, headSha);
    }
  }

  /** Returns how the check run should end. A merge group gets no comment, and collides with no pull request. */
  private async report(
    target: Target,
    revision: Revision,
    analysis: Analysis,
    overlaps: Overlaps,
  ): Promise<CheckResult> {
    const { number, repositoryUrl, group } = target;
    const { headSha, baseBranch } = revision;
    if (!group && analysis.kind === 'reviewed') await overlaps.record(number, baseBranch, analysis.impact);
    if (!group && analysis.kind === 'no-dbt-change') await overlaps.forget(number);
    const surroundings = { repositoryUrl, ...(!group && { base: baseBranch, overlaps: await overlaps.take(number) }) };
    const pageUrl = group ? undefined : await this.keep(target, revision, analysis, surroundings);
    const outcome =
      analysis.kind === 'reviewed'
        ? await reviewOutcome(analysis, revision, { ...surroundings, pageUrl })
        : noticeOutcome(analysis, headSha);
    const check = group ? outcome.check : await this.comment(target, revision, outcome);
    return { ...check, detailsUrl: pageUrl && `${pageUrl}?report=${headSha}` };
  }

  /** Returns the address of the pull request's page, if it has one. */
  private async keep(target: Target, revision: Revision, analysis: Analysis, surroundings: Surroundings) {
    const { store } = this.workspace;
    const fullest = (analysis.kind === 'reviewed' && analysis.inPrivate) || analysis;
    await rememberPredictions(store, target, fullest);
    const hasPage = await recordReport(store, target, revision, fullest, surroundings);
    return hasPage && this.publicUrl !== undefined ? pageOf(this.publicUrl, target) : undefined;
  }

  private async comment(target: Target, { headSha, baseBranch }: Revision, outcome: Outcome): Promise<CheckResult> {
    const existing = await findOwnComment(target, await this.client.ownLogin());
    // Asked last, to leave a push the least time to slip in. If one does, its own job follows this one.
    const now = ifOpen(await readRevision(target));
    if (now?.headSha !== headSha || now.baseBranch !== baseBranch) return superseded(headSha);
    if (existing !== undefined || outcome.startsComment) await ensureComment(target, existing, outcome.comment);
    return outcome.check;
  }

  private failure(err: unknown, headSha: string): Notice {
    this.log.error({ err, headSha }, 'Could not review a pull request');
    const kind = err instanceof InputError ? 'bad-input' : 'internal-error';
    return { kind, message: publicMessage(err, this.workspace.dataDir) };
  }
}
