import type { FileTree } from '../dbt/index.js';
import type { Problem } from '../estate/index.js';
import {
  changedFiles,
  findMergeBase,
  listCommit,
  listWorkTree,
  openRepository,
  openTree,
  type Repository,
  resolveCommit,
} from '../git/index.js';
import type { Impact } from '../impact/index.js';
import { ownersToMention, readCodeOwners, withCodeOwners } from './code-owners.js';
import { blamingInput, InputError } from './input-error.js';
import { treeOpener } from './installed-packages.js';
import { isInside, isProjectFile, withoutProject } from './projects.js';
import type { Trees } from './sandbox/analyser.js';
import { isSettingsFile, settingsGaps, settingsInTree } from './settings/load.js';
import { compileSettings, projectFolders, type Settings } from './settings/schema.js';
import type { Workspace } from './workspace.js';

export interface ReviewRequest {
  /** A bare repository, or a folder in a work tree. */
  readonly repository: string;
  readonly base: string;
  readonly head: string;
  /** Where to look for dbt projects, from the root. By default, where the settings say. */
  readonly dirs?: readonly string[];
  /** By default, those at the tip of the base: a change never decides how it is judged. */
  readonly settings?: Settings;
}

export type Review =
  | { readonly kind: 'no-dbt-change' }
  | {
      readonly kind: 'reviewed';
      readonly impact: Impact;
      readonly settings: Settings;
      /** Handles from the base's CODEOWNERS and settings. */
      readonly mentions: readonly string[];
      readonly mergeBase: string;
      readonly headSha: string;
    };

export interface Change {
  readonly trees: Trees;
  readonly mergeBase: string;
  readonly headSha: string;
}

/** The merge base and the head. Without `head` it is the work tree, on top of the commit that is checked out. */
export async function readChange(
  repository: Repository,
  { base, head, dirs }: { readonly base: string; readonly head?: string; readonly dirs: readonly string[] },
): Promise<Change> {
  const baseSha = await resolveCommit(repository, base);
  const headSha = await resolveCommit(repository, head ?? 'HEAD');
  const mergeBase = await findMergeBase(repository, baseSha, headSha);
  const open = treeOpener(repository, dirs);
  const [before, after] = await Promise.all([
    listCommit(repository, mergeBase).then(open),
    (head === undefined ? listWorkTree(repository) : listCommit(repository, headSha)).then(open),
  ]);
  return { trees: { base: before, head: after }, mergeBase, headSha };
}

/** A slip in `projects` would otherwise pass every pull request as touching no dbt project. */
function requireListedProjects({ projects }: Settings, trees: readonly FileTree[]): void {
  const [empty] = withoutProject(trees, projects);
  if (empty === undefined) return;
  throw new InputError(
    `The \`projects\` setting names "${empty}", which holds no dbt project. Correct it in .callisto.yml.`,
  );
}

function withGaps(impact: Impact, gaps: readonly Problem[]): Impact {
  if (gaps.length === 0) return impact;
  const passes = impact.verdict === 'no-change' || impact.verdict === 'additive';
  return { ...impact, verdict: passes ? 'unknown' : impact.verdict, problems: [...impact.problems, ...gaps] };
}

/** Reviews a pull request. Bad revisions, and mistakes in the base's settings, throw an `InputError`. */
export function reviewChange({ analyser }: Pick<Workspace, 'analyser'>, request: ReviewRequest): Promise<Review> {
  return blamingInput(async () => {
    const repository = await openRepository(request.repository);
    const listing = await listCommit(repository, await resolveCommit(repository, request.base));
    const tip = openTree(repository, listing, (file) => isSettingsFile(file) || isProjectFile(file));
    const settings = request.settings ?? (await settingsInTree(tip));
    const dirs = request.dirs ?? projectFolders(settings);
    const { trees, mergeBase, headSha } = await readChange(repository, { ...request, dirs });
    requireListedProjects(settings, [tip, trees.base, trees.head]);
    const options = { settings: compileSettings(settings, dirs) };

    const changed = changedFiles(trees.base.files, trees.head.files);
    const gaps = changed.some(isSettingsFile) ? await settingsGaps(trees.head) : [];
    const folders = changed.length > 0 ? await analyser.scope(trees, options) : [];
    const touchesDbt = changed.some((file) => folders.some((folder) => isInside(file, folder)));
    if (!touchesDbt && gaps.length === 0) return { kind: 'no-dbt-change' };
    const codeOwners = await readCodeOwners(repository, request.base);
    const impact = withGaps(await analyser.impact(trees, options), gaps);
    return {
      kind: 'reviewed',
      impact: withCodeOwners(impact, codeOwners),
      mentions: ownersToMention(impact, codeOwners, settings),
      settings,
      mergeBase,
      headSha,
    };
  });
}
