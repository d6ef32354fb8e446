import { existsSync } from 'node:fs';
import path from 'node:path';
import type { CompileSettings } from '../dbt/index.js';
import { withInputErrors } from '../errors/input.js';
import type { Estate } from '../estate/index.js';
import {
  isIgnored,
  listFolder,
  type Listing,
  listWorkTree,
  openRepository,
  pathFromRoot,
  type Repository,
  RepositoryError,
} from '../git/index.js';
import { type CheckoutRequest, checkoutSettings, locateFolder } from './checkout.js';
import { findProjects, foldersRead, noProjectError, PROJECT_FILE, withoutProject } from './files.js';
import { openDeclarations, type Root } from './package-requests.js';
import { openRevisions } from './revisions.js';
import type { Workspace } from './workspace.js';

interface Source {
  readonly place: Root;
  readonly listing: Listing;
  readonly settings: CompileSettings;
}

async function workTreeHolding(folder: string): Promise<Repository | undefined> {
  try {
    const repository = await openRepository(folder);
    if (repository.bare) return undefined;
    return (await isIgnored(repository, pathFromRoot(repository.root, folder))) ? undefined : repository;
  } catch (error) {
    if (error instanceof RepositoryError) return undefined;
    throw error;
  }
}

async function readWorkTree(repository: Repository, settings: CompileSettings): Promise<Source> {
  return { place: repository, listing: await listWorkTree(repository), settings };
}

const isWithin = (folder: string, root: string): boolean => pathFromRoot(root, folder).split('/')[0] !== '..';

/** With no repository to bound it, the root rises until it holds every `local: ../` package as well. */
async function readPlainFolder(folder: string, settings: CompileSettings): Promise<Source> {
  const asked = settings.dirs.map((dir) => path.join(folder, dir));
  const listed = [folder];
  for (let root = folder; ;) {
    const listing = new Map(listed.flatMap((dir) => [...listFolder(root, pathFromRoot(root, dir))]));
    const dirs = asked.map((dir) => pathFromRoot(root, dir));
    const place = { root, objectFormat: 'sha1' };
    const tree = openDeclarations(place, listing);
    const unlisted = (await foldersRead(tree, findProjects(tree, dirs)))
      .map((dir) => path.join(root, dir))
      .filter((dir) => !listed.some((known) => isWithin(dir, known)) && existsSync(path.join(dir, PROJECT_FILE)));
    if (unlisted.length === 0) return { place, listing, settings: { ...settings, dirs } };
    listed.push(...unlisted);
    for (const dir of unlisted) while (!isWithin(dir, root)) root = path.dirname(root);
  }
}

/** The estate as it is on disk now. It needs no git. */
export function checkoutLineage(
  { analyser }: Pick<Workspace, 'analyser'>,
  request: CheckoutRequest & { readonly sql?: boolean },
): Promise<Estate> {
  return withInputErrors(async () => {
    const folder = locateFolder(request.project);
    const repository = await workTreeHolding(folder);
    const asked = checkoutSettings(request, folder, repository?.root ?? folder);
    const { place, listing, settings } = await (repository
      ? readWorkTree(repository, asked)
      : readPlainFolder(folder, asked));
    const options = { dirs: settings.dirs, dataDir: request.dataDir, credentials: 'own' } as const;
    const tree = (await openRevisions(place, { base: listing, head: listing }, options)).trees.head;
    const empty = withoutProject([tree], settings.dirs);
    if (empty.length > 0) throw noProjectError(place.root, empty);
    return analyser.lineage(tree, { settings, sql: request.sql ?? false, onProgress: request.onProgress });
  });
}
