import { RepositoryError } from './errors.js';
import { runGit, tryGit } from './run.js';

export interface Repository {
  /** The top of the work tree, or the git directory of a bare repository. */
  readonly root: string;
  readonly bare: boolean;
  /** The hash behind its object ids: `sha1` or `sha256`. */
  readonly objectFormat: string;
}

/** The repository that holds `dir`. */
export async function openRepository(dir: string): Promise<Repository> {
  const questions = ['--is-inside-work-tree', '--show-object-format', '--absolute-git-dir', '--show-toplevel'];
  // Git answers in order, and a bare repository fails only the last question.
  const { stdout, stderr } = await tryGit(dir, ['rev-parse', ...questions]);
  const [inWorkTree, objectFormat, gitDir, top] = stdout.split('\n');
  if (!objectFormat || !gitDir) {
    const reason = stderr
      .trim()
      .replace(/^fatal: /, '')
      .replaceAll(/\s+/g, ' ');
    throw new RepositoryError(`Cannot read ${dir} as a git repository: ${reason}. Name a folder inside a clone.`);
  }
  return inWorkTree === 'true' && top
    ? { root: top, bare: false, objectFormat }
    : { root: gitDir, bare: true, objectFormat };
}

async function findCommit({ root }: Repository, revision: string): Promise<string | undefined> {
  if (revision.includes('\0')) return undefined;
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`];
  const { ok, stdout } = await tryGit(root, args);
  // `^main` verifies too, and comes back with its caret.
  return ok ? /^[0-9a-f]+$/m.exec(stdout)?.[0] : undefined;
}

async function isShallow({ root }: Repository): Promise<boolean> {
  return (await runGit(root, ['rev-parse', '--is-shallow-repository'])).trim() === 'true';
}

const DEEPEN = 'Run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout.';

async function requireCommits({ root }: Repository): Promise<void> {
  if ((await runGit(root, ['rev-list', '--max-count=1', '--all'])) === '') {
    throw new RepositoryError(
      'The repository has no commits yet. Commit the project first, to have a base to compare with.',
    );
  }
}

/** The full id of the commit that a branch, tag or other revision names. */
export async function resolveCommit(repository: Repository, revision: string): Promise<string> {
  const commit = await findCommit(repository, revision);
  if (commit) return commit;
  await requireCommits(repository);
  const unknown = `Unknown revision ${JSON.stringify(revision)}`;
  if (await findCommit(repository, `origin/${revision}`)) {
    throw new RepositoryError(`${unknown}. Did you mean "origin/${revision}"?`);
  }
  if (await isShallow(repository)) throw new RepositoryError(`${unknown} in this shallow clone. ${DEEPEN}`);
  throw new RepositoryError(`${unknown}. Name a branch, tag or commit of this repository, or \`git fetch\` it first.`);
}

/** The newest commit that both commits descend from. */
export async function findMergeBase(repository: Repository, base: string, head: string): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(repository.root, ['merge-base', '--end-of-options', base, head]);
  if (ok) return stdout.trim();
  const pair = `${base.slice(0, 10)} and ${head.slice(0, 10)}`;
  if (await isShallow(repository)) {
    throw new RepositoryError(`This shallow clone does not reach the merge base of ${pair}. ${DEEPEN}`);
  }
  if (stderr)
    throw new RepositoryError(`The history of ${pair} cannot be read. Run \`git fsck\` to see what is damaged.`);
  throw new RepositoryError(`${pair} have unrelated histories. Name a base that the head was branched from.`);
}

const USUAL_DEFAULTS = ['main', 'master', 'trunk', 'develop'];

/** What the remote calls its default branch; failing that, the branch with a usual name, or the only one. */
export async function findDefaultBranch(repository: Repository): Promise<string> {
  const { root, bare } = repository;
  const declared = await tryGit(root, ['symbolic-ref', '--short', bare ? 'HEAD' : 'refs/remotes/origin/HEAD']);
  const refs = await runGit(root, ['for-each-ref', '--format=%(refname:short)', 'refs/heads', 'refs/remotes']);
  const branches = refs.split('\n').filter(Boolean);
  const candidates = [declared.stdout.trim(), ...USUAL_DEFAULTS.flatMap((name) => [`origin/${name}`, name])];
  const found = candidates.find((name) => branches.includes(name));
  if (found) return found;
  // A single-branch clone holds the branch under review, which would be compared with itself.
  const [only, ...others] = branches;
  if (only && others.length === 0 && (await runGit(root, ['remote'])) === '') return only;
  await requireCommits(repository);
  throw new RepositoryError('Cannot tell which branch is the default. Fetch it and name it with --base.');
}

/** Where the clone in `dir` came from, if it is one. */
export async function originUrl(dir: string): Promise<string | undefined> {
  return (await tryGit(dir, ['config', '--get', 'remote.origin.url'])).stdout.trim() || undefined;
}

export async function isIgnored({ root }: Repository, path: string): Promise<boolean> {
  return path !== '.' && (await tryGit(root, ['check-ignore', '--quiet', '--', `./${path}`])).ok;
}
