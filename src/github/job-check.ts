import type { Logger } from 'pino';
import { z } from 'zod';
import type { Attempt } from '../jobs/handler.js';
import { type CheckResult, completeCheckRun, completeMinimally, createCheckRun, listCheckRuns } from './check-run.js';
import { isRefusal } from './errors.js';
import { superseded } from './outcome.js';
import type { ConnectedPull } from './pull-request.js';

/** Saved before the run is created and again after, so that no crash leaves one in progress and forgotten. */
const CHECKPOINT = z.object({
  headSha: z.string(),
  id: z.int().optional(),
  /** Finds a run whose id we never heard. By default, this job's delivery. */
  externalId: z.string().optional(),
  /** The delivery of the job that completed the run. */
  doneBy: z.string().optional(),
});
type Checkpoint = z.infer<typeof CHECKPOINT>;

/** A job's check run, across its attempts, and from the job that it superseded. */
export class JobCheck {
  private saved: Checkpoint | undefined;

  constructor(
    private readonly target: ConnectedPull,
    private readonly attempt: Attempt,
    private readonly log: Logger,
  ) {
    const saved = CHECKPOINT.nullable().parse(attempt.checkpoint) ?? undefined;
    this.saved = (saved?.doneBy ?? attempt.delivery) === attempt.delivery ? saved : undefined;
  }

  get headSha(): string | undefined {
    return this.saved?.headSha;
  }

  /** Whether the commit already shows this job's verdict or failure. */
  isDoneFor(headSha: string): boolean {
    return this.saved?.headSha === headSha && this.saved.doneBy !== undefined;
  }

  /** Cancels a run left in progress, if there is one. */
  async abandon(): Promise<void> {
    const id = this.saved?.doneBy === undefined ? await this.findRun() : undefined;
    if (this.saved && id !== undefined) await this.complete(this.saved.headSha, superseded(this.saved.headSha));
  }

  /** Returns the id of the commit's run, which is started if need be. */
  async start(headSha: string): Promise<number> {
    if (this.saved?.headSha !== headSha) await this.abandon();
    const resumed = this.saved?.headSha === headSha ? await this.findRun() : undefined;
    if (resumed !== undefined) return resumed;
    const externalId = this.attempt.delivery;
    await this.save({ headSha, externalId });
    const id = await createCheckRun(this.target, headSha, externalId);
    await this.save({ headSha, id });
    return id;
  }

  async complete(headSha: string, result: CheckResult): Promise<void> {
    const id = await this.start(headSha);
    await completeCheckRun(this.target, id, result).catch((err: unknown) => {
      if (!isRefusal(err)) throw err;
      this.log.warn({ err, headSha }, 'GitHub refused to complete a check run, so it is sent with less');
      return completeMinimally(this.target, id, result);
    });
    await this.save({ headSha, id, doneBy: this.attempt.delivery });
  }

  private async findRun(): Promise<number | undefined> {
    if (this.saved === undefined || this.saved.id !== undefined) return this.saved?.id;
    const { headSha, externalId = this.attempt.delivery } = this.saved;
    const run = (await listCheckRuns(this.target, headSha)).find(({ external_id }) => external_id === externalId);
    if (run) this.saved = { headSha, id: Number(run.id) };
    return this.saved.id;
  }

  private save(checkpoint: Checkpoint): Promise<void> {
    this.saved = checkpoint;
    return this.attempt.save(checkpoint);
  }
}
