import { z } from 'zod';
import { InputError, messageOf } from '../../errors/input.js';
import { readNamedFile } from '../../project/named-file.js';
import { RETRY_SECONDS } from '../config.js';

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

const NO_TOKEN = 'must hold a token. In the workflow, give the step `env: { GITHUB_TOKEN: "${{ github.token }}" }`.';
const BAD_REPOSITORY = 'must name the repository, as in acme/warehouse.';

const VARIABLES = z.object({
  // `fetch` refuses any other character in a header, with an error that quotes it all.
  GITHUB_TOKEN: z.string(NO_TOKEN).regex(/^[!-~]+$/, 'must hold the token alone, on one line.'),
  GITHUB_REPOSITORY: z.string(BAD_REPOSITORY).regex(/^[\w.-]+\/[\w.-]+$/, BAD_REPOSITORY),
  GITHUB_API_URL: z
    .url({ protocol: /^https?$/, error: "must be the address of GitHub's API, as in https://HOST/api/v3." })
    .default('https://api.github.com'),
  GITHUB_EVENT_PATH: z.string().optional(),
  GITHUB_STEP_SUMMARY: z.string().optional(),
  CALLISTO_RETRY_SECONDS: RETRY_SECONDS,
});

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
export function readRun(env: NodeJS.ProcessEnv, number?: number): Run {
  const given = Object.entries(env).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()] as const] : []));
  const { data, error } = VARIABLES.safeParse(Object.fromEntries(given));
  if (!data) throw new InputError(error.issues.map(({ path, message }) => `${path.join('.')} ${message}`).join('\n'));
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
