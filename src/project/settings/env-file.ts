/** The operator's variables, kept in a file. */
import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { type Environment, readVariables, VARIABLES } from '../../environment/index.js';
import { InputError, messageOf } from '../../errors/index.js';
import { runGit } from '../../git/index.js';
import { ALL_VARIABLES } from '../../secrets/index.js';
import { cloneOf, enclosingProject } from '../checkout.js';
import { readNamedFile } from '../named-file.js';

const NAME = /^[a-z_][\w.-]*$/i;
const SETS_ANY = /^[ \t]*[^\s#]/m;
const SETS_OURS = /^[ \t]*(export +)?(CALLISTO_\w+|APP_ID|GHE_HOST)[ \t]*=/m;
/** Node ends the value at the `#`, where a shell and Compose go on. */
const CUT_SHORT = /^(?:export +)?(CALLISTO_\w+|WEBHOOK_SECRET)[ \t]*=(?:[ \t]*[^\s'"`#]+)?#/m;

const realPath = (place: string): string => (fs.existsSync(place) ? fs.realpathSync(place) : path.resolve(place));

const holds = (folder: string, inner: string): boolean =>
  path.join(inner, path.sep).startsWith(path.join(folder, path.sep));

/** Why a repository may have supplied `file`, if it may. */
async function repositoryClaim(file: string, analysed: string | undefined): Promise<string | undefined> {
  const dir = path.dirname(file);
  if (enclosingProject(dir)) return 'it is inside a dbt project';
  const clone = cloneOf(dir);
  if (clone === undefined) {
    if (analysed === undefined) return undefined;
    // Nothing marks the root of a copy that has no `.git`, so any folder above the project may be part of it.
    const real = realPath(analysed);
    const isAbove = holds(dir, path.resolve(analysed)) || holds(dir, real);
    const hasOwnClone = holds(dir, real) && cloneOf(real) !== undefined;
    return isAbove && !hasOwnClone ? 'it may have come with the project, which is not in a git checkout' : undefined;
  }
  // From the root, as committed files can make a folder pass for a bare repository, which tracks nothing.
  const pathspec = `:(icase,literal)${path.relative(clone, file).replaceAll(path.sep, '/')}`;
  // Git refuses another user's clone, as in many CI containers.
  const listed = await runGit(clone, ['ls-files', '--', pathspec]).catch(() => undefined);
  if (listed === undefined) return 'git cannot say whether it is tracked';
  return listed === '' ? undefined : 'git tracks it';
}

export class EnvFile {
  readonly path: string;
  private readonly isChosen: boolean;

  /** `.env` in the current folder, unless CALLISTO_ENV_FILE names another. */
  constructor(env?: Environment) {
    const chosen = readVariables(VARIABLES.paths, env).CALLISTO_ENV_FILE;
    this.isChosen = chosen !== undefined;
    this.path = path.resolve(chosen ?? '.env');
  }

  /**
   * Why the file may not be the operator's. A repository's could send secrets to any address. `analysed` is the
   * folder that the command analyses, if any.
   */
  async distrust(analysed?: string): Promise<string | undefined> {
    if (this.isChosen) return undefined;
    // The user's own link may lead to a file that the repository supplies.
    for (const file of new Set([this.path, realPath(this.path)])) {
      const claim = await repositoryClaim(file, analysed);
      if (claim) return claim;
    }
    if (cloneOf(path.dirname(this.path)) === undefined) return undefined;
    // In a monorepo, its PORT or LOG_LEVEL would become ours, and our key would reach whatever else loads it.
    const text = this.textIfLegible();
    return SETS_ANY.test(text) && !SETS_OURS.test(text) ? "it seems to be another program's" : undefined;
  }

  /** Its variables, if it is trusted. If it was meant for Callisto and is not, `warn` is told why. */
  async load(analysed: string | undefined, warn: (message: string) => void): Promise<Environment> {
    if (this.isChosen && !fs.existsSync(this.path))
      throw new InputError(
        `CALLISTO_ENV_FILE names ${this.path}, which does not exist. Create it, or correct the path.`,
      );
    // Python's virtual environments are often called .env.
    if (!this.isChosen && !fs.statSync(this.path, { throwIfNoEntry: false })?.isFile()) return {};
    const reason = await this.distrust(analysed);
    if (reason === undefined) return this.read();
    if (SETS_OURS.test(this.textIfLegible()))
      warn(`${this.path} was not read, as ${reason}. If it is your own, set CALLISTO_ENV_FILE=.env.`);
    return {};
  }

  read(): Environment {
    // Node 20 takes an indent, a line of spaces or an unended comment for part of a name.
    const lines = this.text().split(/\r\n?|\n/);
    const text = lines.map((line) => `${line.trim()}\n`).join('');
    const cut = CUT_SHORT.exec(text)?.[1];
    if (cut) throw new InputError(`${cut} in ${this.path} would end at its #. Put the value in single quotes.`);
    const entries = Object.entries(parseEnv(text));
    // Node 20 joins a line without `=` to the next name. The line is not quoted, as it may be part of a key.
    const hidesOurs = (name: string) => name.split(/\W/).some((word) => ALL_VARIABLES.includes(word));
    if (entries.some(([name]) => !NAME.test(name) && hidesOurs(name)))
      throw new InputError(
        `${this.path} has a line that is not NAME=value. Start a comment with #, and put a value of several lines in double quotes.`,
      );
    return Object.fromEntries(entries.filter(([name]) => NAME.test(name)));
  }

  requireWritable(): void {
    try {
      fs.accessSync(fs.existsSync(this.path) ? this.path : path.dirname(this.path), fs.constants.W_OK);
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
    const descriptor = fs.openSync(this.path, 'a', 0o600);
    try {
      fs.fchmodSync(descriptor, 0o600);
      fs.writeFileSync(descriptor, `${before === '' ? '' : '\n'}# ${comment}\n${lines.join('\n')}\n`);
    } finally {
      fs.closeSync(descriptor);
    }
  }

  /** Whether `git add` would pick it up. */
  async couldBeCommitted(): Promise<boolean> {
    const { dir, base } = path.parse(this.path);
    if (cloneOf(dir) === undefined) return false;
    return runGit(dir, ['check-ignore', '--quiet', '--', `./${base}`]).then(
      () => false,
      () => true,
    );
  }

  private text(): string {
    return fs.existsSync(this.path) ? readNamedFile(this.path, 'CALLISTO_ENV_FILE') : '';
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
