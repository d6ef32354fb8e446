import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll } from '@jest/globals';
import { MAIN } from '../../support/cli.js';
import { callisto } from '../../support/commands.js';
import { GitHubDouble } from '../../support/github/double.js';
import { pullRequestEvent } from '../../support/github/payloads.js';
import type { Files, HostedRepository, PullRequest } from '../../support/github/repository.js';
import { folder, git } from '../../support/repository.js';
import { PROJECT } from '../project.js';

export let github: GitHubDouble;
beforeAll(async () => void (github = await GitHubDouble.start()));
afterAll(() => github.stop());

export const NOT_ACCESSIBLE = { status: 403, json: { message: 'Resource not accessible by integration' } };

/** A run as GitHub Actions starts it: the event is that of the pull request as it stands now. */
export class WorkflowRun {
  readonly token = github.credentials.issueToken();
  readonly workspace = folder();
  readonly dataDir = folder();
  private readonly temp: string;

  constructor(
    readonly repository: HostedRepository,
    readonly pull: PullRequest,
    event: object = pullRequestEvent(github.origin, repository, pull, 'synchronize'),
  ) {
    this.temp = folder({ 'event.json': JSON.stringify(event), 'summary.md': '' });
  }

  get summary(): string {
    return readFileSync(path.join(this.temp, 'summary.md'), 'utf8');
  }

  /** As actions/checkout does: detached at GitHub's test merge, with the branches only at full depth. */
  checkOut(...fetchOptions: string[]): this {
    const { repository, pull, workspace } = this;
    const merge = `refs/pull/${pull.number}/merge`;
    repository.git('update-ref', merge, repository.enqueue(pull).head_sha);
    repository.git('config', 'uploadpack.allowFilter', 'true');
    git(workspace, 'init', '-q');
    git(workspace, 'remote', 'add', 'origin', `file://${repository.dir}`);
    const branches = fetchOptions.includes('--depth=1') ? [] : ['+refs/heads/*:refs/remotes/origin/*'];
    git(workspace, 'fetch', '-q', ...fetchOptions, 'origin', ...branches, `+${merge}:refs/remotes/pull/merge`);
    git(workspace, 'checkout', '-q', '--detach', 'refs/remotes/pull/merge');
    return this;
  }

  post(args: string[] = [], env: NodeJS.ProcessEnv = {}) {
    return this.callisto(['impact', '--post', ...args], env);
  }

  /** In the test's own process. */
  callisto(args: string[], env: NodeJS.ProcessEnv = {}) {
    return callisto(this.workspace, args, { GITHUB_ACTIONS: undefined, ...this.env, ...env });
  }

  private get env() {
    return {
      CALLISTO_OFFLINE: 'true',
      CALLISTO_DATA_DIR: this.dataDir,
      CALLISTO_RETRY_SECONDS: '0.01',
      GITHUB_API_URL: `${github.origin}/api/v3`,
      GITHUB_EVENT_PATH: path.join(this.temp, 'event.json'),
      GITHUB_REPOSITORY: `acme/${this.repository.name}`,
      GITHUB_STEP_SUMMARY: path.join(this.temp, 'summary.md'),
      GITHUB_TOKEN: this.token,
    };
  }

  /** As `post`, with the built CLI in a process of its own. */
  async postBuilt(args: string[] = [], env: NodeJS.ProcessEnv = {}) {
    const child = spawn(process.execPath, [MAIN, 'impact', '--post', ...args], {
      cwd: this.workspace,
      env: { PATH: process.env.PATH, ...this.env, ...env },
    });
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { status, stdout, stderr, cause: stderr.trim().split('\n').at(-1) };
  }
}

/** A new repository with one pull request, and the run that it starts. */
export function opened(change: Files, { base = {} as Files, fromFork = false } = {}) {
  const repository = github.createRepository({ ...PROJECT, ...base });
  const pull = repository.openPull(change, { fromFork });
  const push = (files: Files) => (repository.push(pull, files), new WorkflowRun(repository, pull));
  return { repository, pull, push, run: new WorkflowRun(repository, pull) };
}

export const bodies = ({ comments }: HostedRepository) => comments.map(({ body }) => body);

export const requestsTo = ({ name }: HostedRepository, method: string) =>
  github.requests.filter((line) => line.startsWith(method) && new RegExp(`/${name}[/.]`).test(line));
