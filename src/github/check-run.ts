import { z } from 'zod';
import type { Attempt } from '../app/index.js';
import type { CheckOutput } from '../report/index.js';
import type { Target } from './pull-request.js';

/** The name that branch protection refers to. */
const NAME = 'Callisto';

/** Saved before the run is created and again after, so that no crash leaves one in progress and forgotten. */
const CHECKPOINT = z.object({ headSha: z.string(), id: z.int().optional() }).nullable();

export interface CheckRun {
  readonly id: number;
  readonly headSha: string;
}

export interface CheckResult extends CheckOutput {
  readonly conclusion: 'success' | 'neutral' | 'failure' | 'cancelled';
}

export async function startCheckRun(target: Target, attempt: Attempt, headSha: string): Promise<CheckRun> {
  const { octokit, owner, repo } = target;
  await attempt.save({ headSha });
  const fields = { name: NAME, head_sha: headSha, external_id: attempt.delivery };
  const { data } = await octokit.rest.checks.create({ owner, repo, ...fields, status: 'in_progress' });
  const run = { id: Number(data.id), headSha };
  await attempt.save(run);
  return run;
}

/** The run that an earlier attempt at this job started. */
export async function resumeCheckRun(target: Target, attempt: Attempt): Promise<CheckRun | undefined> {
  const { octokit, owner, repo } = target;
  const saved = CHECKPOINT.parse(attempt.checkpoint);
  if (saved === null) return undefined;
  const { id, headSha } = saved;
  if (id !== undefined) return { id, headSha };
  const query = { owner, repo, ref: headSha, check_name: NAME, filter: 'all', per_page: 100 } as const;
  const runs = await octokit.paginate(octokit.rest.checks.listForRef, query);
  const run = runs.find(({ external_id }) => external_id === attempt.delivery);
  return run && { id: Number(run.id), headSha };
}

export async function completeCheckRun(target: Target, { id }: CheckRun, result: CheckResult): Promise<void> {
  const { octokit, owner, repo } = target;
  const { conclusion, title, summary } = result;
  const output = { title, summary };
  await octokit.rest.checks.update({ owner, repo, check_run_id: id, status: 'completed', conclusion, output });
}
