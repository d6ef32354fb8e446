import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import path from 'node:path';

export interface PullRequest {
  readonly number: number;
  base: string;
  labels: string[];
  readonly fromFork: boolean;
  state: 'open' | 'closed';
  title?: string;
  mergedAt?: string;
  updatedAt?: number;
}

export interface Comment {
  readonly id: number;
  readonly issue: number;
  readonly user: { login: string; type: 'Bot' | 'User' };
  body: string;
}

export interface ReviewComment extends Comment {
  readonly path: string;
  readonly line: number;
  readonly in_reply_to_id?: number;
}

export interface CheckRun {
  readonly id: number;
  readonly name: string;
  readonly head_sha: string;
  readonly external_id?: string;
  /** Every status that it has had. */
  readonly history: string[];
  readonly annotations: object[];
  status: string;
  conclusion?: string;
  details_url?: string;
  output?: { title: string; summary: string };
}

/** Text for each path, or null to delete it. */
export type Files = Record<string, string | Buffer | null>;

/** A repository as GitHub holds it: real git, and what has been posted to it. */
export class HostedRepository {
  isPublic = false;
  readonly pulls = new Map<number, PullRequest>();
  readonly comments: Comment[] = [];
  readonly reviewComments: ReviewComment[] = [];
  readonly checkRuns: CheckRun[] = [];
  /** By login. */
  readonly permissions = new Map<string, 'admin' | 'write' | 'read' | 'none'>();
  /** The ids of the comments that the App has reacted to. */
  readonly reactedTo = new Set<number>();

  constructor(
    readonly id: number,
    readonly name: string,
    readonly dir: string,
  ) {
    mkdirSync(dir, { recursive: true });
    this.git('init', '--quiet', '--initial-branch=main', '--template=');
    this.git('commit', '--quiet', '--allow-empty', '--message=Start');
  }

  git(...args: string[]): string {
    const config = ['user.name=analytics', 'user.email=analytics@example.com', 'maintenance.auto=false'];
    const env = { ...process.env, GIT_CONFIG_GLOBAL: devNull };
    return execFileSync('git', [...config.flatMap((each) => ['-c', each]), ...args], {
      cwd: this.dir,
      env,
      encoding: 'utf8',
    }).trim();
  }

  /** Refs are read and written as files, which saves most of a test's git processes. */
  tipOf(ref: string): string {
    const file = path.join(this.dir, '.git', ref);
    return existsSync(file) ? readFileSync(file, 'utf8').trim() : this.git('rev-parse', ref);
  }

  private setRef(ref: string, commit: string): string {
    const file = path.join(this.dir, '.git', ref);
    mkdirSync(path.dirname(file), { recursive: true });
    // Renamed into place, as a fetch may be reading it.
    writeFileSync(`${file}.lock`, `${commit}\n`);
    renameSync(`${file}.lock`, file);
    return commit;
  }

  /** Adds a commit to a full ref, such as `refs/heads/main`, and returns its hash. */
  commit(ref: string, files: Files): string {
    if (this.tipOf('HEAD') !== this.tipOf(ref)) this.git('switch', '--quiet', '--detach', ref);
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(this.dir, name);
      mkdirSync(path.dirname(file), { recursive: true });
      if (content === null) rmSync(file);
      else writeFileSync(file, content);
    }
    this.git('add', '--all', '--force');
    this.git('commit', '--quiet', '--allow-empty', '--message=Edit');
    return this.setRef(ref, this.tipOf('HEAD'));
  }

  /** Its commits are on no branch, as a fork's are: only `refs/pull/N/head` reaches them. */
  openPull(files: Files, { base = 'main', fromFork = false } = {}): PullRequest {
    const pull: PullRequest = { number: this.pulls.size + 1, base, labels: [], fromFork, state: 'open' };
    this.pulls.set(pull.number, pull);
    this.setRef(`refs/pull/${pull.number}/head`, this.tipOf(`refs/heads/${base}`));
    this.push(pull, files);
    return pull;
  }

  push(pull: PullRequest, files: Files): string {
    pull.updatedAt = Date.now();
    return this.commit(`refs/pull/${pull.number}/head`, files);
  }

  /** Replaces the pull request's commits with one. */
  forcePush(pull: PullRequest, files: Files): string {
    this.setRef(`refs/pull/${pull.number}/head`, this.tipOf(`refs/heads/${pull.base}`));
    return this.push(pull, files);
  }

  /** Whether the pull request's diff, with its three lines of context, shows this line of a commit. */
  showsLine(pull: PullRequest, commit: string, file: string, line: number): boolean {
    const patches = this.git('diff', '--find-renames', `refs/heads/${pull.base}...${commit}`).split(/^diff --git /m);
    const patch = patches.find((each) => each.includes(`\n+++ b/${file}\n`)) ?? '';
    return [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm)].some(
      ([, start, count = 1]) => Number(start) <= line && line < Number(start) + Number(count),
    );
  }

  /** Merges the pull request onto a queue's branch, and returns the `merge_group` of the event. */
  enqueue(pull: PullRequest) {
    const base_ref = `refs/heads/${pull.base}`;
    const base_sha = this.tipOf(base_ref);
    const head_ref = `refs/heads/gh-readonly-queue/${pull.base}/pr-${pull.number}-${base_sha}`;
    this.git('switch', '--quiet', '--detach', base_sha);
    this.git('merge', '--quiet', '--no-ff', '--message=Merge', this.headOf(pull));
    return { base_ref, base_sha, head_ref, head_sha: this.setRef(head_ref, this.tipOf('HEAD')) };
  }

  headOf(pull: PullRequest): string {
    return this.tipOf(`refs/pull/${pull.number}/head`);
  }
}
