import path from 'node:path';
import { withInputErrors, InputError } from '../errors/input.js';
import { differIn, findDefaultBranch, openRepository, pathFromRoot, resolveCommit } from '../git/index.js';
import { repositoryKeyOf } from '../history/index.js';
import { askForBranch, outlineAt } from '../history/sources.js';
import type { Impact } from '../impact/index.js';
import { type CheckoutRequest, locateFolder } from '../project/checkout.js';
import { findProjects, isProse, isRelevantFile, PROJECT_FILE } from '../project/files.js';
import { settingsFileIn, settingsOnDisk } from '../project/settings/load.js';
import { projectFolders, type Settings } from '../project/settings/schema.js';
import type { Workspace } from '../project/workspace.js';
import { reviewChange, type ReviewRequest } from '../review/review.js';
import { type HistoryEnd, type MergedChange, mergedChanges } from './merged-changes.js';

type Outcome =
  | {
      readonly impact: Impact;
      /** How the check run would have ended. */
      readonly conclusion: Settings['check']['conclusions'][Impact['verdict']];
    }
  | { readonly notAnalysed: string };

export type ReplayedChange = MergedChange & Outcome;

export interface ReplayRequest extends Pick<CheckoutRequest, 'project' | 'config'> {
  readonly branch?: string;
  /** How many changes to report on. Those that touch no dbt project do not count. */
  readonly last: number;
  /** Given each change as soon as it is analysed. */
  readonly onChange?: (change: ReplayedChange) => void;
  readonly onWarning?: (message: string) => void;
}

export interface Replay {
  readonly branch: string;
  /** Newest first. */
  readonly changes: readonly ReplayedChange[];
  /** How many were passed over, as they touched no dbt project. */
  readonly skipped: number;
  /** Present when fewer were found than were asked for. */
  readonly end?: HistoryEnd;
}

/** Undefined where the App would have posted nothing. */
async function outcomeOf(workspace: Workspace, request: ReviewRequest): Promise<Outcome | undefined> {
  try {
    const review = await reviewChange(workspace, request);
    if (review.kind === 'no-dbt-change') return undefined;
    return { impact: review.impact, conclusion: review.settings.check.conclusions[review.impact.verdict] };
  } catch (error) {
    if (error instanceof InputError) return { notAnalysed: error.message };
    throw error;
  }
}

/** Reviews a branch's last changes as the App would, but by the settings on disk, so that they can be tried out. */
export function replayChanges(workspace: Workspace, request: ReplayRequest): Promise<Replay> {
  return withInputErrors(async () => {
    const folder = locateFolder(request.project);
    const repository = await openRepository(folder);
    const { root } = repository;
    const settings = settingsOnDisk(request.config, [root]);
    const dirs = folder === root ? projectFolders(settings) : [pathFromRoot(root, folder)];
    const branch = request.branch ?? (await findDefaultBranch(repository).catch(askForBranch));
    const tip = await resolveCommit(repository, branch);
    const outline = await outlineAt(repository, tip);
    const empty = dirs.find((dir) => findProjects(outline, [dir]).length === 0);
    if (empty !== undefined)
      throw new InputError(
        `On ${branch}, ${empty === '.' ? root : empty} holds no ${PROJECT_FILE}. Check --project, --branch, and \`projects\` in the settings.`,
      );
    for (const project of request.config ? [] : findProjects(outline, dirs)) {
      const unread = project !== '.' && settingsFileIn(path.join(root, project));
      if (unread) request.onWarning?.(`${unread} is not used, as the App reads only the one at the repository's root.`);
    }
    const asked: Omit<ReviewRequest, 'base' | 'head'> = {
      repository: root,
      // An old commit need not hold each of today's projects.
      settings: { ...settings, projects: [] },
      dirs,
      credentials: 'own',
      repositoryKey: await repositoryKeyOf(workspace.store, request.project),
    };

    const history = await mergedChanges(repository, tip);
    const changes: ReplayedChange[] = [];
    let skipped = 0;
    for (const merged of history.changes) {
      const { base, head } = merged;
      const mayMatter = await differIn(repository, [base, head], (file) => isRelevantFile(file) || !isProse(file));
      const outcome = mayMatter ? await outcomeOf(workspace, { ...asked, base, head }) : undefined;
      if (outcome === undefined) {
        skipped++;
        continue;
      }
      const change = { ...merged, ...outcome };
      request.onChange?.(change);
      if (changes.push(change) === request.last) return { branch, changes, skipped };
    }
    return { branch, changes, skipped, end: history.end };
  });
}
