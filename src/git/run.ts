import { spawn } from 'node:child_process';
import { devNull } from 'node:os';
import { SECRET_VARIABLES } from '../secrets/index.js';
import { GitError, GitNotFound } from './errors.js';
import { isMirror } from './mirror-path.js';

export interface GitOptions {
  readonly input?: string;
  /** Config for this one command. It travels in the environment, so it never shows in a process list. */
  readonly config?: Readonly<Record<string, string>>;
  /** Transports that the command may use, such as `https`. None by default. */
  readonly protocols?: readonly string[];
  /** Hides the user's git config and `.netrc`, and so every credential but those in `config`. */
  readonly isolated?: boolean;
  /** Takes standard output as it arrives, which then stays out of the result. */
  readonly onOutput?: (chunk: Buffer) => void;
  readonly signal?: AbortSignal;
}

interface GitResult {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** A repository's own config may name commands for these. */
const INERT_CONFIG = { 'core.fsmonitor': 'false', 'core.hooksPath': devNull };

/** Git sets these for its hooks, and they would point us at another repository or index. */
const REPOSITORY_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|\w+_PATHSPECS)$/;

const SECRETS = new Set<string>(SECRET_VARIABLES);

const USER_VARIABLE = /^(GIT_CONFIG\w*|\w+_ASKPASS|NETRC|GIT_SSL_(CERT|KEY))$/;
const NO_USER = { HOME: devNull, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };

/** The config that sends a GitHub installation token. */
export const tokenConfig = (token: string): Record<string, string> => ({
  'http.extraHeader': `Authorization: Basic ${Buffer.from(`x-access-token:${token}`).toString('base64')}`,
});

function environment(dir: string, { config, protocols = [], isolated }: GitOptions): NodeJS.ProcessEnv {
  const passes = (name: string): boolean => {
    // The user's credential helper may need it to fetch a private package.
    if (name === 'GITHUB_TOKEN') return !isolated && protocols.length > 0;
    return !SECRETS.has(name) && !REPOSITORY_VARIABLE.test(name) && !(isolated && USER_VARIABLE.test(name));
  };
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => passes(name)));
  let count = Number(env.GIT_CONFIG_COUNT ?? 0);
  for (const [key, value] of Object.entries({ ...INERT_CONFIG, ...config })) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return {
    ...env,
    ...(isolated && NO_USER),
    // Or git would look above a damaged mirror for a repository.
    ...(isMirror(dir) && { GIT_DIR: '.' }),
    GIT_CONFIG_COUNT: String(count),
    GIT_ALLOW_PROTOCOL: protocols.join(':'),
    GIT_NO_LAZY_FETCH: '1',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
    LC_ALL: 'C',
  };
}

/** Runs git in `dir`, with no shell, for a command whose failure is an answer. */
export function tryGit(dir: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = spawn('git', ['-C', dir, ...args], { env: environment(dir, options), signal: options.signal });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', options.onOutput ?? ((chunk: Buffer) => stdout.push(chunk)));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    // Git may exit before it has read its input; its status says why.
    child.stdin.on('error', () => undefined).end(options.input);
    child.on('error', (error: NodeJS.ErrnoException) => {
      reject(error.code === 'ENOENT' ? new GitNotFound('git was not found. Install it and put it on PATH.') : error);
    });
    child.on('close', (status) => {
      resolve({ ok: status === 0, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() });
    });
  });
}

/** Runs git in `dir`, with no shell, and returns its standard output. */
export async function runGit(dir: string, args: readonly string[], options: GitOptions = {}): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(dir, args, options);
  if (!ok) throw new GitError(`git ${args[0]} failed: ${stderr.trim().replaceAll(/\s*\n\s*/g, ' ')}`);
  return stdout;
}

/** The records of a command that was run with `-z`. */
export const records = (output: string): string[] => output.split('\0').slice(0, -1);
