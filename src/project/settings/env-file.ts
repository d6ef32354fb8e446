/** The operator's variables, kept in a file. */
import { accessSync, closeSync, constants, existsSync, fchmodSync, openSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { InputError, messageOf } from '../../errors/input.js';
import { runGit } from '../../git/index.js';
import { enclosingProject } from '../checkout.js';
import { readNamedFile } from '../named-file.js';

const NAME = /^[a-z_][\w.-]*$/i;
const SETS_ANY = /^[ \t]*[^\s#]/m;
const SETS_OURS = /^[ \t]*(export +)?(CALLISTO_\w+|APP_ID|GHE_HOST)[ \t]*=/m;
/** Node ends the value at the `#`, where a shell and Compose go on. */
const CUT_SHORT = /^(?:export +)?(CALLISTO_\w+|WEBHOOK_SECRET)[ \t]*=(?:[ \t]*[^\s'"`#]+)?#/m;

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

  /** Why the file may not be the operator's. A repository's could send secrets to any address. */
  async distrust(): Promise<string | undefined> {
    if (this.isChosen) return undefined;
    const folder = path.dirname(this.path);
    if (enclosingProject(folder)) return 'it is inside a dbt project';
    if (!isInClone(folder)) return undefined;
    // Git refuses another user's clone, as in many CI containers.
    const listed = await runGit(folder, ['ls-files', '--', ':(icase).env']).catch(() => undefined);
    if (listed === undefined) return 'git cannot say whether it is tracked';
    if (listed !== '') return 'git tracks it';
    // In a monorepo, its PORT or LOG_LEVEL would become ours, and our key would reach whatever else loads it.
    const text = this.textIfLegible();
    return SETS_ANY.test(text) && !SETS_OURS.test(text) ? "it seems to be another program's" : undefined;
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
    return SETS_OURS.test(this.textIfLegible()) ? advice : undefined;
  }

  read(): NodeJS.Dict<string> {
    // Node 20 takes an indent, a line of spaces or an unended comment for part of a name.
    const lines = this.text().split(/\r\n?|\n/);
    const text = lines.map((line) => `${line.trim()}\n`).join('');
    const cut = CUT_SHORT.exec(text)?.[1];
    if (cut) throw new InputError(`${cut} in ${this.path} would end at its #. Put the value in single quotes.`);
    const variables = parseEnv(text);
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

  private textIfLegible(): string {
    try {
      return this.text();
    } catch {
      // Another program's file is no business of ours, however it is saved.
      return '';
    }
  }
}
