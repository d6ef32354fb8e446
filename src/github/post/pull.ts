import { Octokit } from '@octokit/rest';
import { z } from 'zod';
import { InputError } from '../../errors/index.js';
import { fetchOnlyFrom } from '../fetch.js';
import { detailsOf, type Revision } from '../pull-request.js';
import { COMMIT, type Run } from './environment.js';

export type Connected = Run & { readonly octokit: Octokit };

export interface WorkflowPull extends Revision {
  /** A tip that the base branch once had. */
  readonly baseSha: string;
  readonly repositoryId: number;
  readonly repositoryUrl: string;
  readonly cloneUrl: string;
  readonly isFromFork: boolean;
}

const PULL = z.object({
  labels: z.array(z.object({ name: z.string() })).default([]),
  // A deleted fork has no repository.
  head: z.object({ sha: COMMIT, repo: z.object({ id: z.int() }).nullish() }),
  base: z.object({
    ref: z.string(),
    sha: COMMIT,
    repo: z.object({ id: z.int(), private: z.boolean().optional(), html_url: z.url(), clone_url: z.url() }),
  }),
});

const ignore = (): void => undefined;

export function connect(run: Run): Connected {
  const octokit = new Octokit({
    auth: run.token,
    baseUrl: run.apiUrl,
    userAgent: 'callisto',
    request: { fetch: fetchOnlyFrom(run.apiUrl) },
    // It would log each failed request, the expected ones too.
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
  });
  return { ...run, octokit };
}

/** As it stands now. The event says how it stood when the run was first started, which may be days ago. */
export async function readPull({ octokit, owner, repo, number, apiUrl }: Connected): Promise<WorkflowPull> {
  const { data } = await octokit.rest.pulls.get({ owner, repo, pull_number: number });
  const parsed = PULL.safeParse(data).data;
  if (!parsed) throw new InputError(`${apiUrl} did not answer with a pull request. Check GITHUB_API_URL.`);
  const { labels, head, base } = parsed;
  return {
    headSha: head.sha,
    baseBranch: base.ref,
    baseSha: base.sha,
    labels: labels.map(({ name }) => name),
    isPublic: base.repo.private !== true,
    isFromFork: head.repo?.id !== base.repo.id,
    repositoryId: base.repo.id,
    repositoryUrl: base.repo.html_url,
    cloneUrl: base.repo.clone_url,
    pull: detailsOf(data),
  };
}
