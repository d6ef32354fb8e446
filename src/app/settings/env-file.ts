/** The operator's variables, kept in a file. */
import { accessSync, closeSync, constants, existsSync, fchmodSync, openSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { runGit } from '../../git/index.js';
import { enclosingProject } from '../checkout.js';
import { InputError, messageOf } from '../input-error.js';
import { readNamedFile } from '../named-file.js';

const NAME = /^[a-z_][\w.-]*$/i;
const OURS = /^\s*(export\s+)?(CALLISTO_\w+|APP_ID)\s*=/m;

const isInClone = (folder: string): boolean =>
  existsSync(path.join(folder, '.git')) || (path.dirname(folder) !== folder && isInClone(path.dirname(folder)));

export class EnvFile {
  readonly path: string;
  private readonly isChosen: boolean;

  /** `.env` in the current folder, unless CALLISTO_ENV_FILE names another. */
  constructor(env: NodeJS.ProcessEnv) {
    const chosen = env.CALLISTO_ENV_FILE?.trim();
    this.isChosen = Boolean(chosen);
    this.path = path.resolve(chosen || '.env');
  }

  /** Why the file may be a repository's rather than the operator's. It could then send secrets to any address. */
  async distrust(): Promise<string | undefined> {
    if (this.isChosen) return undefined;
    const folder = path.dirname(this.path);
    if (enclosingProject(folder)) return 'it is inside a dbt project';
    if (!isInClone(folder)) return undefined;
    // Git refuses another user's clone, as in many CI containers.
    const listed = await runGit(folder, ['ls-files', '--', ':(icase).env']).catch(() => undefined);
    if (listed === undefined) return 'git cannot say whether it is tracked';
    return listed === '' ? undefined : 'git tracks it';
  }

  /** Fills in what `env` does not set. Returns a warning if the file was meant for Callisto and was left alone. */
  async loadInto(env: NodeJS.ProcessEnv): Promise<string | undefined> {
    if (this.isChosen && !existsSync(this.path))
      throw new InputError(
        `CALLISTO_ENV_FILE names ${this.path}, which does not exist. Create it, or correct the path.`,
      );
    // Python's virtual environments are often called .env.
    if (!this.isChosen && !statSync(this.path, { throwIfNoEntry: false })?.isFile()) return undefined;
    const reason = await this.distrust();
    if (reason === undefined) {
      for (const [name, value] of Object.entries(this.read())) env[name] ??= value;
      return undefined;
    }
    const advice = `${this.path} was not read, as ${reason}. If it is your own, set CALLISTO_ENV_FILE=.env.`;
    return this.mentionsCallisto() ? advice : undefined;
  }

  read(): NodeJS.Dict<string> {
    const variables = parseEnv(this.text().replaceAll(/\r\n?/g, '\n'));
    // Node joins a line without `=` to the next name. The line is not quoted, as it may be part of a key.
    const spoilt = Object.keys(variables).find((name) => !NAME.test(name));
    if (spoilt === undefined) return variables;
    throw new InputError(
      `${this.path} has a line that is not NAME=value. Start a comment with #, and put a value of several lines in double quotes.`,
    );
  }

  requireWritable(): void {
    try {
      accessSync(existsSync(this.path) ? this.path : path.dirname(this.path), constants.W_OK);
    } catch (error) {
      throw new InputError(`Cannot write ${this.path} (${messageOf(error)}). Run this in a folder of your own.`);
    }
  }

  /** Adds to the end, and makes the file private. */
  append(comment: string, variables: Readonly<Record<string, string>>): void {
    const before = this.text();
    const lines = Object.entries(variables).map(
      ([name, value]) => `${name}=${/^[\w+/=.:@-]*$/.test(value) ? value : `'${value}'`}`,
    );
    const descriptor = openSync(this.path, 'a', 0o600);
    try {
      fchmodSync(descriptor, 0o600);
      writeFileSync(descriptor, `${before === '' ? '' : '\n'}# ${comment}\n${lines.join('\n')}\n`);
    } finally {
      closeSync(descriptor);
    }
  }

  /** Whether `git add` would pick it up. */
  async couldBeCommitted(): Promise<boolean> {
    const { dir, base } = path.parse(this.path);
    if (!isInClone(dir)) return false;
    return runGit(dir, ['check-ignore', '--quiet', '--', `./${base}`]).then(
      () => false,
      () => true,
    );
  }

  private text(): string {
    return existsSync(this.path) ? readNamedFile(this.path, 'CALLISTO_ENV_FILE') : '';
  }

  private mentionsCallisto(): boolean {
    try {
      return OURS.test(this.text());
    } catch {
      // Another program's file is no business of ours, however it is saved.
      return false;
    }
  }
}
