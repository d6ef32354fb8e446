import type { FileTree } from '../dbt/index.js';
import { withInputErrors, InputError } from '../errors/input.js';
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
import type { Artifacts } from '../project/artifacts.js';
import { ownersToMention, readCodeOwners, withCodeOwners } from '../project/code-owners.js';
import { isCodeFile, isInside, isProjectFile, withoutProject } from '../project/files.js';
import { projectNames } from '../project/package-requests.js';
import { openRevisions, type PackageOptions, type Revisions } from '../project/revisions.js';
import { isSettingsFile, settingsGaps, settingsInTree } from '../project/settings/load.js';
import { compileSettings, projectFolders, type Settings } from '../project/settings/schema.js';
import type { Workspace } from '../project/workspace.js';
import type { Prediction } from '../runtime/index.js';

export interface ReviewRequest extends Pick<PackageOptions, 'cloneUrl' | 'credentials'> {
  /** A bare repository, or a folder in a work tree. */
  readonly repository: string;
  readonly base: string;
  readonly head: string;
  /** Where to look for dbt projects, from the root. By default, where the settings say. */
  readonly dirs?: readonly string[];
  /** By default, those at the tip of the base: a change never decides how it is judged. */
  readonly settings?: Settings;
  /** False for a public repository: costs and consumers outside dbt are withheld, unless the settings allow them. */
  readonly showWarehouse?: boolean;
  /** Whose indexed versions label the runs. */
  readonly repositoryKey?: string;
}

export type Review =
  | { readonly kind: 'no-dbt-change' }
  | {
      readonly kind: 'reviewed';
      readonly impact: Impact;
      readonly settings: Settings;
      /** Handles from the base's CODEOWNERS and settings. */
      readonly mentions: readonly string[];
      /** What production can bear out after the merge. */
      readonly predictions: readonly Prediction[];
      readonly mergeBase: string;
      readonly headSha: string;
    };

export interface Change extends Revisions {
  readonly mergeBase: string;
  readonly headSha: string;
}

/** The merge base and the head. Without `head` it is the work tree, on top of the commit that is checked out. */
export async function readChange(
  repository: Repository,
  {
    base,
    head,
    ...options
  }: PackageOptions & { readonly base: string; readonly head?: string; readonly dirs: readonly string[] },
): Promise<Change> {
  const baseSha = await resolveCommit(repository, base);
  const headSha = await resolveCommit(repository, head ?? 'HEAD');
  const mergeBase = await findMergeBase(repository, baseSha, headSha);
  const [before, after] = await Promise.all([
    listCommit(repository, mergeBase),
    head === undefined ? listWorkTree(repository) : listCommit(repository, headSha),
  ]);
  return { ...(await openRevisions(repository, { base: before, head: after }, options)), mergeBase, headSha };
}

/** A slip in `projects` would otherwise pass every pull request as touching no dbt project. */
function requireListedProjects({ projects }: Settings, trees: readonly FileTree[]): void {
  const [empty] = withoutProject(trees, projects);
  if (empty === undefined) return;
  throw new InputError(
    `The \`projects\` setting names "${empty}", which holds no dbt project. Correct it in .callisto.yml.`,
  );
}

/** A project at the root has the repository's scripts, workflows and tool settings in its folder too. */
const isDbtCode = (file: string, paths: readonly string[]): boolean =>
  isSettingsFile(file) || (isCodeFile(file) && paths.some((path) => file === path || isInside(file, path)));

export function withGaps(impact: Impact, gaps: readonly Problem[]): Impact {
  if (gaps.length === 0) return impact;
  const passes = impact.verdict === 'no-change' || impact.verdict === 'additive';
  return { ...impact, verdict: passes ? 'unknown' : impact.verdict, problems: [...impact.problems, ...gaps] };
}

/** Reviews a pull request. Bad revisions, and mistakes in the base's settings, throw an `InputError`. */
export function reviewChange(
  { analyser, dataDir, store }: Pick<Workspace, 'analyser' | 'dataDir'> & Partial<Pick<Workspace, 'store'>>,
  request: ReviewRequest,
): Promise<Review> {
  return withInputErrors(async () => {
    const repository = await openRepository(request.repository);
    const listing = await listCommit(repository, await resolveCommit(repository, request.base));
    const tip = openTree(repository, listing, (file) => isSettingsFile(file) || isProjectFile(file));
    const settings = request.settings ?? (await settingsInTree(tip));
    const dirs = request.dirs ?? projectFolders(settings);
    const {
      trees,
      gaps: packageGaps,
      mergeBase,
      headSha,
    } = await readChange(repository, { ...request, dirs, dataDir });
    requireListedProjects(settings, [tip, trees.base, trees.head]);
    const options = { settings: compileSettings(settings, dirs) };

    const changed = changedFiles(trees.base.files, trees.head.files);
    const gaps = [...packageGaps, ...(changed.some(isSettingsFile) ? await settingsGaps(trees.head) : [])];
    const { folders, code } = changed.length > 0 ? await analyser.scope(trees, options) : { folders: [], code: [] };
    const touched = changed.filter((file) => folders.some((folder) => isInside(file, folder)));
    if (touched.length === 0 && gaps.length === 0) return { kind: 'no-dbt-change' };
    const codeOwners = await readCodeOwners(repository, request.base);
    const analyse = (artifacts: Artifacts) =>
      analyser.impact(trees, { settings: { ...options.settings, ...artifacts }, forWarehouse: store !== undefined });
    const showWarehouse = request.showWarehouse !== false || settings.report.warehouseOnPublic;
    const { withStoredArtifacts } = await import('../ingest/stored-artifacts.js');
    // The base's names: a change could rename its project after another repository's.
    const ownProjects = () => projectNames(repository, listing, dirs);
    const analysed = await (store && showWarehouse ? withStoredArtifacts(store, analyse, ownProjects) : analyse({}));
    const onlyProse =
      gaps.length === 0 && !touched.some((file) => isDbtCode(file, code)) && analysed.verdict === 'no-change';
    if (onlyProse) return { kind: 'no-dbt-change' };
    const { predictionsOf, withWarehouse } = await import('../history/runs/index.js');
    const asked = { mergeBase, headSha, showWarehouse, repositoryKey: request.repositoryKey };
    const impact = withGaps(store ? await withWarehouse(store, analysed, asked) : analysed, gaps);
    return {
      kind: 'reviewed',
      impact: withCodeOwners(impact, codeOwners),
      mentions: ownersToMention(impact, codeOwners, settings),
      predictions: predictionsOf(analysed, impact),
      settings,
      mergeBase,
      headSha,
    };
  });
}
