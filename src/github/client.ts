import { type Logger, Probot, ProbotOctokit } from 'probot';
import { z } from 'zod';
import type { ServerConfig } from './config.js';
import type { Repository } from './jobs.js';
import type { Connection } from './pull-request.js';

const REQUEST_TIMEOUT_MS = 30_000;

/** The queue does all retrying and waiting: Octokit would repeat a POST that had in fact succeeded. */
const Octokit = ProbotOctokit.defaults((options: object) => ({
  ...options,
  retry: { enabled: false },
  throttle: { enabled: false },
}));

/** Requests carry credentials, so none may go to another host, whatever a library defaults to. */
export function fetchOnlyFrom(apiUrl: string): (url: string, init?: RequestInit) => Promise<Response> {
  return async (url, init) => {
    const { origin } = new URL(url);
    if (origin !== new URL(apiUrl).origin) throw new Error(`Refused to call ${origin}, which is not GitHub's API`);
    return fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
  };
}

const connectionTo = (apiUrl: string) => ({ baseUrl: apiUrl, request: { fetch: fetchOnlyFrom(apiUrl) } });

export const octokitFor = (apiUrl: string, token: string): ProbotOctokit =>
  new Octokit({ auth: { token }, ...connectionTo(apiUrl) });

/** Speaks to GitHub as the App. */
export class AppClient {
  readonly probot: Probot;
  private readonly apiUrl;
  private login: string | undefined;

  constructor({ appId, privateKey, secret, apiUrl }: ServerConfig, log: Logger) {
    this.apiUrl = apiUrl;
    this.probot = new Probot({ appId, privateKey, secret, log, Octokit, ...connectionTo(apiUrl) });
  }

  /** With a new token, good for this repository alone. Probot's own way to read a token ignores GHE_HOST. */
  async connect<Job extends Pick<Repository, 'installationId' | 'repositoryId'>>(job: Job): Promise<Job & Connection> {
    const scope = { installation_id: job.installationId, repository_ids: [job.repositoryId] };
    const { token } = (await (await this.probot.auth()).rest.apps.createInstallationAccessToken(scope)).data;
    return { ...job, token, octokit: octokitFor(this.apiUrl, token) };
  }

  /** The author of our comments. */
  async ownLogin(): Promise<string> {
    if (this.login === undefined) {
      const { data } = await (await this.probot.auth()).rest.apps.getAuthenticated();
      this.login = `${z.string().parse(data?.slug)}[bot]`;
    }
    return this.login;
  }
}
