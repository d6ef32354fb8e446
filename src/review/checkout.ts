import { existsSync } from 'node:fs';
import path from 'node:path';
import { withInputErrors, InputError } from '../errors/input.js';
import { findDefaultBranch, isIgnored, openRepository, pathFromRoot } from '../git/index.js';
import type { Impact } from '../impact/index.js';
import type { Artifacts } from '../project/artifacts.js';
import { type CheckoutRequest, checkoutSettings, locateFolder } from '../project/checkout.js';
import { readCodeOwners, withCodeOwners } from '../project/code-owners.js';
import { prepareDataDir } from '../project/data-dir.js';
import { noProjectError, withoutProject } from '../project/files.js';
import type { Workspace } from '../project/workspace.js';
import { readChange, withGaps } from './review.js';

export interface ImpactRequest extends CheckoutRequest {
  /** By default, the default branch. */
  readonly base?: string;
  /** By default, the work tree. */
  readonly head?: string;
}

export interface CheckoutImpact extends Impact {
  /** Without `headSha`, the head is the work tree. */
  readonly compared?: { readonly base: string; readonly mergeBase: string; readonly headSha?: string };
}

/** The impact of a change in a checkout. One that touches no project is analysed too, so that its counts are real. */
export function checkoutImpact(
  { analyser }: Pick<Workspace, 'analyser'>,
  request: ImpactRequest,
): Promise<CheckoutImpact> {
  return withInputErrors(async () => {
    const folder = locateFolder(request.project);
    const repository = await openRepository(folder);
    const settings = checkoutSettings(request, folder, repository.root);
    const { dirs } = settings;
    const base = request.base ?? (await findDefaultBranch(repository));
    const head = request.head ?? (repository.bare ? 'HEAD' : undefined);
    const { dataDir } = request;
    const { trees, gaps, mergeBase, headSha } = await readChange(repository, {
      base,
      head,
      dirs,
      dataDir,
      credentials: 'own',
    });
    const empty = withoutProject([trees.base, trees.head], dirs);
    if (empty.length > 0) {
      if (!(await isIgnored(repository, pathFromRoot(repository.root, folder))))
        throw noProjectError(repository.root, empty);
      throw new InputError(
        `Git ignores ${folder}, so it has no history to compare. Commit it, or use \`callisto lineage\`.`,
      );
    }
    const compared = { base, mergeBase, headSha: head === undefined ? undefined : headSha };
    const stored = prepareDataDir(dataDir);
    // Most checkouts have no store, and need not load the code that reads one.
    const warehouse = existsSync(path.join(stored, 'callisto.sqlite')) ? import('../history/runs/index.js') : undefined;
    const options = { settings, onProgress: request.onProgress, forWarehouse: warehouse !== undefined };
    const analyse = (artifacts: Artifacts) =>
      analyser.impact(trees, { ...options, settings: { ...settings, ...artifacts } });
    const isAided = warehouse !== undefined && !settings.catalog && !settings.manifest;
    const analysis = isAided
      ? import('../ingest/stored-artifacts.js').then(({ withArtifactsIn }) => withArtifactsIn(stored, analyse))
      : analyse({});
    const [analysed, reader] = await Promise.all([analysis, warehouse]);
    const joined = await reader?.withStoredWarehouse(stored, analysed, { ...compared, project: folder });
    const impact = withGaps(joined ?? analysed, gaps);
    return { ...withCodeOwners(impact, await readCodeOwners(repository, base)), compared };
  });
}
