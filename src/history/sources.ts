import { withInputErrors, InputError } from '../errors/input.js';
import {
  findDefaultBranch,
  listCommit,
  openRepository,
  openTree,
  type Repository,
  RepositoryError,
  resolveCommit,
} from '../git/index.js';
import { type CheckoutRequest, checkoutSettings, locateFolder } from '../project/checkout.js';
import { findProjects, isProjectFile, PROJECT_FILE } from '../project/files.js';
import { isSettingsFile, settingsInTree } from '../project/settings/load.js';
import { compileSettings, projectFolders } from '../project/settings/schema.js';
import type { Workspace } from '../project/workspace.js';
import { forgetHistory } from '../store/index.js';
import { indexHistory, type IndexRequest, type IndexResult } from './indexer.js';
import { checkoutKey, githubKey, originOf } from './keys.js';

type Host = Pick<Workspace, 'analyser' | 'dataDir' | 'store'>;
type Pace = Pick<IndexRequest, 'shouldPause' | 'onProgress'>;

export interface CheckoutIndexRequest extends Omit<CheckoutRequest, 'onProgress'>, Pace {
  /** By default, the default branch. */
  readonly branch?: string;
  /** Drops what was indexed before. */
  readonly rebuild?: boolean;
}

export interface MirrorIndexRequest extends Pace, Pick<IndexRequest, 'tip' | 'packages'> {
  readonly repositoryId: number;
  readonly cloneUrl: string;
  readonly dir: string;
}

export const outlineAt = async (repository: Repository, commit: string) =>
  openTree(repository, await listCommit(repository, commit), (file) => isSettingsFile(file) || isProjectFile(file));

/** Where git's advice names the flag of `callisto impact`, this command has another. */
export function askForBranch(error: unknown): never {
  throw error instanceof RepositoryError ? new InputError(error.message.replace('--base', '--branch')) : error;
}

export function indexCheckout(host: Host, request: CheckoutIndexRequest): Promise<IndexResult & { branch: string }> {
  return withInputErrors(async () => {
    const folder = locateFolder(request.project);
    const repository = await openRepository(folder);
    const { onProgress, shouldPause, ...asked } = request;
    const settings = checkoutSettings(asked, folder, repository.root);
    const branch = request.branch ?? (await findDefaultBranch(repository).catch(askForBranch));
    const tip = await resolveCommit(repository, branch);
    if (findProjects(await outlineAt(repository, tip), settings.dirs).length === 0) {
      throw new InputError(
        `On ${branch}, ${folder} holds no ${PROJECT_FILE}. Commit the project there, or name its folder with --project and its branch with --branch.`,
      );
    }
    const key = checkoutKey(folder);
    if (request.rebuild) await forgetHistory(host.store, key);
    return {
      branch,
      ...(await indexHistory(host, {
        key,
        repository,
        tip,
        settings,
        packages: { credentials: 'own' },
        onProgress,
        shouldPause,
      })),
    };
  });
}

/** Undefined when the tip holds no dbt project, as in most repositories of an organisation. */
export function indexMirror(host: Host, request: MirrorIndexRequest): Promise<IndexResult | undefined> {
  return withInputErrors(async () => {
    const repository = await openRepository(request.dir);
    const outline = await outlineAt(repository, request.tip);
    const written = await settingsInTree(outline);
    const settings = compileSettings(written, projectFolders(written));
    if (findProjects(outline, settings.dirs).length === 0) return undefined;
    const identity = { key: githubKey(request.repositoryId), origin: originOf(request.cloneUrl) };
    return indexHistory(host, { ...request, ...identity, repository, settings });
  });
}
