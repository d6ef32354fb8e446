import { z } from 'zod';
import type { Attempt } from '../app/index.js';
import type { CheckOutput } from '../report/index.js';
import type { CheckAnnotation } from './annotations.js';
import type { Target } from './pull-request.js';

/** The name that branch protection refers to. */
const NAME = 'Callisto';

/** Saved before the run is created and again after, so that no crash leaves one in progress and forgotten. */
const CHECKPOINT = z.object({ headSha: z.string(), id: z.int().optional() }).nullable();

const ANNOTATIONS_PER_REQUEST = 50;

export interface CheckRun {
  readonly id: number;
  readonly headSha: string;
}

export interface CheckResult extends CheckOutput {
  readonly conclusion: 'success' | 'neutral' | 'failure' | 'cancelled';
  readonly annotations?: readonly CheckAnnotation[];
  readonly detailsUrl?: string;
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

/** Updates add annotations and never replace them, so those that an earlier attempt sent are left out. */
async function unsentAnnotations(
  target: Target,
  id: number,
  wanted: readonly CheckAnnotation[],
): Promise<CheckAnnotation[]> {
  if (wanted.length === 0) return [];
  const { octokit, owner, repo } = target;
  const sent = await octokit.paginate(octokit.rest.checks.listAnnotations, {
    owner,
    repo,
    check_run_id: id,
    per_page: 100,
  });
  const keyOf = ({ path, start_line, title, message }: CheckAnnotation | (typeof sent)[number]): string =>
    JSON.stringify([path, start_line, title, message]);
  const seen = new Set(sent.map(keyOf));
  return [...new Map(wanted.map((each) => [keyOf(each), each]))].flatMap(([key, each]) =>
    seen.has(key) ? [] : [each],
  );
}

export async function completeCheckRun(target: Target, { id }: CheckRun, result: CheckResult): Promise<void> {
  const { octokit, owner, repo } = target;
  const { conclusion, title, summary, detailsUrl } = result;
  const unsent = await unsentAnnotations(target, id, result.annotations ?? []);
  do {
    const output = { title, summary, annotations: unsent.splice(0, ANNOTATIONS_PER_REQUEST) };
    const ending = unsent.length === 0 ? ({ status: 'completed', conclusion } as const) : {};
    await octokit.rest.checks.update({ owner, repo, check_run_id: id, details_url: detailsUrl, output, ...ending });
  } while (unsent.length > 0);
}
