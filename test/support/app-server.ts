import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { devNull } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { APP } from './github/credentials.js';
import { postWebhook } from './github/deliveries.js';
import type { GitHubDouble } from './github/double.js';
import { pullRequestEvent } from './github/payloads.js';
import type { HostedRepository, PullRequest } from './github/repository.js';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const PATIENCE_MS = 60_000;

/** The built `callisto serve`, in a process of its own, set up to talk to the double. */
export class AppServer {
  stdout = '';
  stderr = '';
  /** The exit status, or null when a signal ended it. */
  readonly exited: Promise<number | null>;
  private readonly child: ChildProcess;

  constructor(
    private readonly github: GitHubDouble,
    readonly dataDir: string,
    env: NodeJS.ProcessEnv = {},
  ) {
    this.child = spawn(process.execPath, [MAIN, 'serve', '--format', 'json', '--data-dir', dataDir], {
      env: {
        PATH: process.env.PATH,
        CALLISTO_OFFLINE: 'true',
        CALLISTO_ENV_FILE: devNull,
        CALLISTO_RETRY_SECONDS: '0.01',
        APP_ID: String(APP.id),
        PRIVATE_KEY: github.credentials.keys.privateKey,
        WEBHOOK_SECRET: github.credentials.webhookSecret,
        HOST: '127.0.0.1',
        PORT: '0',
        GHE_HOST: new URL(github.origin).host,
        GHE_PROTOCOL: 'http',
        ...env,
      },
    });
    this.child.stdout.on('data', (chunk) => (this.stdout += chunk));
    this.child.stderr.on('data', (chunk) => (this.stderr += chunk));
    this.exited = once(this.child, 'close').then(([status]) => status);
  }

  static async start(github: GitHubDouble, dataDir: string, env?: NodeJS.ProcessEnv): Promise<AppServer> {
    const server = new AppServer(github, dataDir, env);
    await server.until(() => server.stdout.endsWith('\n'));
    return server;
  }

  get pid(): number {
    return this.child.pid;
  }

  get url(): string {
    return JSON.parse(this.stdout).url;
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.child.kill(signal);
    return this.exited;
  }

  /** Sends a signed webhook, and returns the status of the answer. */
  deliver(
    event: string,
    payload: object,
    { id = randomUUID() as string, secret = this.github.credentials.webhookSecret } = {},
  ): Promise<number> {
    return postWebhook(this.url, event, payload, id, secret);
  }

  /** Delivers a `pull_request` event for the pull request as it now stands. */
  async notify(repository: HostedRepository, pull: PullRequest, action = 'opened'): Promise<void> {
    const status = await this.deliver('pull_request', pullRequestEvent(this.github.origin, repository, pull, action));
    if (status !== 200) throw new Error(`The webhook was answered with ${status}:\n${this.stderr}`);
  }

  /** The state of every job, oldest first. */
  jobStates(): string[] {
    const database = this.openDatabase();
    try {
      return database.prepare<[], string>('select state from jobs order by id').pluck().all();
    } finally {
      database.close();
    }
  }

  async idle(): Promise<void> {
    const database = this.openDatabase();
    const unfinished = database.prepare("select 1 from jobs where state in ('queued', 'running')");
    await this.until(() => unfinished.get() === undefined).finally(() => database.close());
  }

  private openDatabase() {
    return new Sqlite(path.join(this.dataDir, 'callisto.sqlite'), { readonly: true });
  }

  async until(condition: () => boolean): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    while (!condition()) {
      if (Date.now() > deadline || this.child.exitCode !== null) throw new Error(`Gave up waiting:\n${this.stderr}`);
      await sleep(25);
    }
  }
}
