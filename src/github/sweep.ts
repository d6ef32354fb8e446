/** Finds the work that no delivery told us of: after more than three days down, a restore or a suspension. */
import type { Logger, ProbotOctokit } from 'probot';
import type { JobQueue } from '../jobs/handler.js';
import type { Cursors } from '../jobs/recurring.js';
import { HOUR, MINUTE } from '../runtime/durations.js';
import { completeCheckRun, listCheckRuns } from './check-run.js';
import type { AppClient } from './client.js';
import { isTransient, rateLimitWait } from './errors.js';
import { indexJob, pullRequestJob, type GitHubRepository, reviewLane } from './jobs.js';
import { superseded } from './outcome.js';

/** A sweep costs a request for each repository. */
const INTERVAL_MS = 6 * HOUR;
/** For our clock and GitHub's. */
const OVERLAP_MS = 10 * MINUTE;
const READ_ONLY = { permissions: { metadata: 'read', pull_requests: 'read', checks: 'read' } } as const;

type Reader = GitHubRepository & { readonly octokit: ProbotOctokit };

interface ListedPull {
  readonly number: number;
  readonly closed_at: string | null;
  readonly head: { readonly sha: string };
}

export class Sweep {
  /** A repository is due until it has been swept since then. */
  private askedAt = Date.now();
  private isDue = true;

  constructor(
    private readonly client: AppClient,
    private readonly cursors: Cursors,
    private readonly queue: JobQueue,
    private readonly log: Logger,
  ) {}

  ask(): void {
    this.askedAt = Date.now();
    this.isDue = true;
  }

  /** Does nothing when no sweep is due. What a transient error cuts short is left for the next call. */
  async run(signal: AbortSignal): Promise<void> {
    if (Date.now() - this.askedAt > INTERVAL_MS) this.ask();
    if (!this.isDue) return;
    const app = await this.client.asApp();
    const installations = await app.paginate(app.rest.apps.listInstallations, { per_page: 100 });
    this.isDue = false;
    for (const { id } of installations.filter(({ suspended_at }) => !suspended_at)) {
      signal.throwIfAborted();
      await this.sweepInstallation(id, signal).catch((err: unknown) => this.skip(err, { installationId: id }));
    }
  }

  private skip(err: unknown, where: object): void {
    this.isDue ||= isTransient(err);
    this.log.warn({ err, ...where }, 'Could not look for missed work');
  }

  private async sweepInstallation(installationId: number, signal: AbortSignal): Promise<void> {
    const { octokit } = await this.client.asInstallation(installationId, READ_ONLY);
    const listed = await octokit.paginate(octokit.rest.apps.listReposAccessibleToInstallation, { per_page: 100 });
    for (const each of listed.filter(({ archived }) => !archived)) {
      const { id: repositoryId, owner, name: repo, clone_url: cloneUrl, html_url: repositoryUrl } = each;
      const address = { installationId, repositoryId, owner: owner.login, repo };
      const [cursor, startedAt] = [`repository ${repositoryId}`, Date.now()];
      const sweptAt = await this.cursors.get(cursor);
      if (signal.aborted || (sweptAt ?? 0) >= this.askedAt) continue;
      try {
        if (sweptAt === undefined || Date.parse(each.pushed_at ?? '') > sweptAt - OVERLAP_MS) {
          const index = { cloneUrl, branch: each.default_branch };
          await this.queue.add(indexJob({ ...address, index }, `sweep ${repositoryId} at ${startedAt}`));
        }
        // Pull requests from before we knew the repository are reviewed at their next push, not all at once.
        const reader = { ...address, cloneUrl, repositoryUrl, octokit };
        const undecided = sweptAt === undefined ? [] : await this.sweepPulls(reader, sweptAt);
        await this.cursors.set(cursor, Math.min(startedAt, ...undecided));
      } catch (err) {
        if (rateLimitWait(err) !== undefined) throw err;
        this.skip(err, { repositoryId });
      }
    }
  }

  /** Returns the update times of those whose job is unfinished. It may yet be dropped, so the next sweep looks again. */
  private async sweepPulls(reader: Reader, sweptAt: number): Promise<number[]> {
    const undecided: number[] = [];
    const { octokit, owner, repo, repositoryId } = reader;
    const query = { owner, repo, state: 'all', sort: 'updated', direction: 'desc', per_page: 100 } as const;
    for await (const { data } of octokit.paginate.iterator(octokit.rest.pulls.list, query)) {
      for (const pull of data) {
        const updatedAt = Date.parse(pull.updated_at);
        if (!(updatedAt > sweptAt - OVERLAP_MS)) return undecided;
        const latest = await this.queue.latest(reviewLane(repositoryId, pull.number));
        if (latest?.state === 'queued' || latest?.state === 'running') undecided.push(updatedAt);
        else if (await this.wasMissed(reader, pull, latest?.createdAt))
          await this.queue.add(
            pullRequestJob(reader, pull.number, `sweep ${repositoryId}#${pull.number} at ${Date.now()}`),
          );
      }
    }
    return undecided;
  }

  private async wasMissed(
    reader: Reader,
    { number, closed_at, head }: ListedPull,
    lastJobAt?: number,
  ): Promise<boolean> {
    if (closed_at) return Date.parse(closed_at) > (lastJobAt ?? 0);
    const runs = await listCheckRuns(reader, head.sha, this.client.appId);
    // A job that came meanwhile owns what is in progress.
    if ((await this.queue.latest(reviewLane(reader.repositoryId, number)))?.createdAt !== lastJobAt) return false;
    const orphans = runs.filter(({ status }) => status !== 'completed');
    for (const { id } of orphans)
      await completeCheckRun(await this.client.connect(reader), Number(id), superseded(head.sha));
    return orphans.length > 0 || runs.every(({ conclusion }) => conclusion === 'cancelled');
  }
}
