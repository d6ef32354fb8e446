import { z } from 'zod';
import { type Environment, readVariables, VARIABLES } from '../../environment/index.js';
import { InputError, messageOf } from '../../errors/index.js';
import { readNamedFile } from '../../project/named-file.js';

/** What a workflow's run says about the pull request to comment on. */
export interface Run {
  readonly token: string;
  readonly apiUrl: string;
  readonly owner: string;
  readonly repo: string;
  readonly number: number;
  /** The commit that started the run. Without it, the run is about whatever the head is now. */
  readonly headSha?: string;
  readonly summaryFile?: string;
  readonly retryMs: number;
}

export const COMMIT = z.string().regex(/^[\da-f]{40}$/);

const EVENT = z.union([
  z
    .object({ pull_request: z.object({ number: z.int(), head: z.object({ sha: COMMIT }) }) })
    .transform(({ pull_request }) => ({ number: pull_request.number, headSha: pull_request.head.sha })),
  z
    .object({ issue: z.object({ number: z.int(), pull_request: z.object({}) }) })
    .transform(({ issue }) => ({ number: issue.number })),
]);

const NAME_ONE = 'Run the workflow `on: pull_request`, or name one with --pr.';

function readEvent(file: string | undefined): Pick<Run, 'number' | 'headSha'> {
  if (file === undefined)
    throw new InputError(`GITHUB_EVENT_PATH is not set, so there is no pull request. ${NAME_ONE}`);
  const text = readNamedFile(file, 'GITHUB_EVENT_PATH');
  let event: unknown;
  try {
    event = JSON.parse(text);
  } catch (error) {
    const cause = messageOf(error).replaceAll(/\s+/g, ' ');
    throw new InputError(`${file} is not JSON (${cause}). GITHUB_EVENT_PATH must name the event that GitHub wrote.`);
  }
  const { data } = EVENT.safeParse(event);
  if (!data) throw new InputError(`The event that started this run is not about a pull request. ${NAME_ONE}`);
  return data;
}

/** Names every variable that is wrong. A blank one, such as a secret that a fork does not get, counts as unset. */
export function readRun(env: Environment, number?: number): Run {
  const data = readVariables(VARIABLES.workflow, env);
  const [owner = '', repo = ''] = data.GITHUB_REPOSITORY.split('/');
  return {
    token: data.GITHUB_TOKEN,
    apiUrl: data.GITHUB_API_URL.replace(/\/+$/, ''),
    owner,
    repo,
    ...(number === undefined ? readEvent(data.GITHUB_EVENT_PATH) : { number }),
    summaryFile: data.GITHUB_STEP_SUMMARY,
    retryMs: data.CALLISTO_RETRY_SECONDS * 1000,
  };
}
