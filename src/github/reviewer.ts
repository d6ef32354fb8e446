import { setImmediate } from 'node:timers/promises';
import type { Logger } from 'probot';
import { InputError } from '../errors/input.js';
import { type Attempt, PermanentError, type Worker } from '../jobs/queue.js';
import type { Workspace } from '../project/workspace.js';
import type { Notice } from '../report/index.js';
import { Overlaps } from '../review/overlaps.js';
import { RecordedPulls } from '../review/pulls/index.js';
import { isDiskFull } from '../store/index.js';
import { addActuals, rememberPredictions } from './actuals.js';
import { analyse, type Analysis } from './analysis.js';
import type { CheckResult } from './check-run.js';
import type { AppClient } from './client.js';
import { ensureComment, findOwnComment } from './comment.js';
import { isTransient } from './faults.js';
import { JobCheck } from './job-check.js';
import { JOB, pullRequestJob } from './jobs.js';
import { usingMirror } from './mirroring.js';
import { isAcknowledged, noticeOutcome, type Outcome, reviewOutcome, superseded, type PullContext } from './outcome.js';
import { ifOpen, readRevision, type Revision, type Target } from './pull-request.js';
import { rateLimitWait } from './rate-limit.js';
import { pageOf, recordReport, refreshDetails } from './record.js';
import { publicMessage } from './redact.js';
import { requestReviews } from './rerun.js';
import { ensureSuggestions } from './suggestions.js';

/** An attempt that ends the process can show nothing. From this one on, the failure is shown beforehand. */
const SILENT_ATTEMPTS = 8;

/** Where a job shows how it went. */
interface Stage {
  readonly target: Target;
  readonly attempt: Attempt;
  readonly check: JobCheck;
  readonly overlaps: Overlaps;
}

/** Brings one pull request's comment and check run up to date. */
export class Reviewer implements Worker {
  constructor(
    private readonly client: AppClient,
    private readonly workspace: Workspace,
    private readonly log: Logger,
    private readonly publicUrl?: string,
    private readonly onReported?: (attempt: Attempt) => void,
  ) {}

  waitAskedBy(error: unknown): number | undefined {
    return rateLimitWait(error);
  }

  async run(attempt: Attempt): Promise<void> {
    const { store } = this.workspace;
    const target = await this.client.connect(JOB.parse(attempt.payload));
    if ('rerun' in target) return requestReviews(target, attempt);
    if ('details' in target) return refreshDetails(store, { ...target, number: target.details });
    const [check, overlaps] = [new JobCheck(target, attempt), new Overlaps(store, target.repositoryId)];
    const stage = { target, attempt, check, overlaps };
    const announced = target.group?.headSha ?? target.announced ?? check.headSha;
    const found = await readRevision(target).catch((error: unknown) => this.fail(stage, announced, error));
    await new RecordedPulls(store, target.repositoryId).update(found.pull);
    if (ifOpen(found)) {
      await this.review(stage, found);
    } else {
      await check.abandon();
      await overlaps.forget(target.number);
      await addActuals(store, target, () => this.client.ownLogin());
    }
    for (const number of await overlaps.outdated()) {
      await attempt.queue.add(pullRequestJob(target, number, `refresh #${number} after job ${attempt.id}`));
    }
  }

  private async review(stage: Stage, revision: Revision): Promise<void> {
    const { target, attempt, check, overlaps } = stage;
    const { headSha } = revision;
    const fail = (error: unknown) => this.fail(stage, headSha, error);
    await check.start(headSha);
    if (attempt.wasCutShort && attempt.attempt >= SILENT_ATTEMPTS)
      await this.show(stage, headSha, new Error('It keeps being interrupted.'));
    const analysis = await this.analyse(stage, revision).catch((error: unknown) =>
      // An earlier commit's report would mislead, so the comment says so too.
      this.fail(stage, headSha, error, (notice) => this.report(target, revision, notice, overlaps)),
    );
    const result = await this.report(target, revision, analysis, overlaps).catch(fail);
    await check.complete(headSha, result).catch(fail);
    this.log.info({ lane: attempt.lane, headSha, conclusion: result.conclusion }, 'Reviewed a pull request');
    if (result.conclusion === 'cancelled' || target.group) return;
    this.onReported?.(attempt);

    // Last, as trying a fix takes another analysis, which the verdict need not wait for.
    if (analysis.kind !== 'reviewed' || isAcknowledged(analysis, revision)) return;
    const login = await this.client.ownLogin();
    await ensureSuggestions(target, login, analysis, analysis.impact, analysis.trial).catch((err: unknown) => {
      if (!attempt.isOverdue || attempt.signal.aborted || rateLimitWait(err) !== undefined) throw err;
      this.log.error({ err, headSha }, 'Could not suggest a fix');
    });
  }

  /** Throws what another attempt might mend. */
  private async analyse({ target, attempt }: Stage, revision: Revision): Promise<Analysis> {
    const mirroring = { dataDir: this.workspace.dataDir, repositoryId: target.repositoryId, attempt, log: this.log };
    const options = { hasPages: this.publicUrl !== undefined, signal: attempt.signal };
    try {
      return await usingMirror(mirroring, () => analyse(this.workspace, target, revision, options));
    } catch (error) {
      if (attempt.signal.aborted || isTransient(error)) throw error;
      // A stop can kill the analysis, so it gets a second chance. More would only repeat a slow failure.
      if (attempt.attempt === 1 && !(error instanceof InputError)) throw error;
      return this.failure(error, revision.headSha);
    }
  }

  /** Ends the attempt. Once it is overdue the failure is shown, and only a fault that may pass is tried again. */
  private async fail(
    stage: Stage,
    headSha: string | undefined,
    error: unknown,
    post?: (notice: Notice) => Promise<CheckResult>,
  ): Promise<never> {
    const { isOverdue, signal } = stage.attempt;
    if (signal.aborted || rateLimitWait(error) !== undefined || !(isOverdue || isDiskFull(error))) throw error;
    if (headSha !== undefined) await this.show(stage, headSha, error, post);
    // A merge group does not outlive a failed check, and its branch goes with it.
    throw isTransient(error) && !stage.target.group
      ? error
      : new PermanentError('The review keeps failing', { cause: error });
  }

  private async show(
    { check }: Stage,
    headSha: string,
    error: unknown,
    post?: (notice: Notice) => Promise<CheckResult>,
  ): Promise<void> {
    if (check.isDoneFor(headSha)) return;
    const notice = this.failure(error, headSha);
    const posted = await post?.(notice).catch(() => undefined);
    await check.complete(headSha, posted ?? noticeOutcome(notice, headSha).check);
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
    const pullContext = { repositoryUrl, ...(!group && { base: baseBranch, overlaps: await overlaps.take(number) }) };
    const pageUrl = group ? undefined : await this.keep(target, revision, analysis, pullContext);
    await setImmediate();
    const outcome =
      analysis.kind === 'reviewed'
        ? await reviewOutcome(analysis, revision, { ...pullContext, pageUrl })
        : noticeOutcome(analysis, headSha);
    const check = group ? outcome.check : await this.comment(target, revision, outcome);
    return { ...check, detailsUrl: pageUrl && `${pageUrl}?report=${headSha}` };
  }

  /** Returns the address of the pull request's page, if it has one. */
  private async keep(target: Target, revision: Revision, analysis: Analysis, pullContext: PullContext) {
    const { store } = this.workspace;
    const fullest = (analysis.kind === 'reviewed' && analysis.inPrivate) || analysis;
    await rememberPredictions(store, target, fullest);
    const hasPage = await recordReport(store, target, revision, fullest, pullContext);
    return hasPage && this.publicUrl !== undefined ? pageOf(this.publicUrl, target) : undefined;
  }

  private async comment(target: Target, { headSha, baseBranch }: Revision, outcome: Outcome): Promise<CheckResult> {
    const existing = await findOwnComment(target, await this.client.currentLogin());
    // Asked last, to leave a push the least time to slip in. If one does, its own job follows this one.
    const now = ifOpen(await readRevision(target));
    if (now?.headSha !== headSha || now.baseBranch !== baseBranch) return superseded(headSha);
    if (existing !== undefined || outcome.startsComment) await ensureComment(target, existing, outcome.comment);
    return outcome.check;
  }

  private failure(err: unknown, headSha: string): Notice {
    this.log.error({ err, headSha }, 'Could not review a pull request');
    const kind = err instanceof InputError && !isTransient(err) ? 'bad-input' : 'internal-error';
    return { kind, message: publicMessage(err, this.workspace.dataDir) };
  }
}
