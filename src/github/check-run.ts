import type { CheckOutput } from '../report/index.js';
import type { CheckAnnotation } from './annotations.js';
import { isRefusal } from './errors.js';
import type { Connection } from './pull-request.js';

type ConnectedRepository = Pick<Connection, 'octokit'> & { readonly owner: string; readonly repo: string };

/** The name that branch protection refers to. */
const NAME = 'Callisto';

const ANNOTATIONS_PER_REQUEST = 50;
const REPORT_REFUSED = 'GitHub refused the report for this check. See the comment, or run `callisto impact`.';

export interface CheckResult extends CheckOutput {
  readonly conclusion: 'success' | 'neutral' | 'failure' | 'cancelled';
  readonly annotations?: readonly CheckAnnotation[];
  readonly detailsUrl?: string;
}

/** Returns the id of the new run, which is in progress. */
export async function createCheckRun(
  target: ConnectedRepository,
  headSha: string,
  externalId: string,
): Promise<number> {
  const { octokit, owner, repo } = target;
  const fields = { name: NAME, head_sha: headSha, external_id: externalId };
  return Number((await octokit.rest.checks.create({ owner, repo, ...fields, status: 'in_progress' })).data.id);
}

export function listCheckRuns({ octokit, owner, repo }: ConnectedRepository, headSha: string, appId?: number) {
  const query = { owner, repo, ref: headSha, check_name: NAME, app_id: appId, filter: 'all', per_page: 100 } as const;
  return octokit.paginate(octokit.rest.checks.listForRef, query);
}

/** Updates add annotations and never replace them, so those that an earlier attempt sent are left out. */
async function unsentAnnotations(
  target: ConnectedRepository,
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

export async function completeCheckRun(target: ConnectedRepository, id: number, result: CheckResult): Promise<void> {
  const { octokit, owner, repo } = target;
  const { conclusion, title, summary, detailsUrl } = result;
  const unsent = await unsentAnnotations(target, id, result.annotations ?? []);
  do {
    const output = { title, summary, annotations: unsent.splice(0, ANNOTATIONS_PER_REQUEST) };
    const ending = unsent.length === 0 ? ({ status: 'completed', conclusion } as const) : {};
    await octokit.rest.checks.update({ owner, repo, check_run_id: id, details_url: detailsUrl, output, ...ending });
  } while (unsent.length > 0);
}

/** For a result that GitHub refused: tries it without annotations and link, then without the report, then bare. */
export async function completeMinimally(target: ConnectedRepository, id: number, result: CheckResult): Promise<void> {
  const { octokit, owner, repo } = target;
  const { conclusion, title, summary } = result;
  const complete = (output?: CheckOutput) =>
    octokit.rest.checks.update({ owner, repo, check_run_id: id, status: 'completed', conclusion, output });
  for (const text of [summary, REPORT_REFUSED]) {
    try {
      return void (await complete({ title, summary: text }));
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
  }
  await complete();
}
