import { InputError } from '../errors/index.js';
import { type Asset, dialectOf, type Estate } from '../estate/index.js';
import { openHistory, repositoryKeyOf } from '../history/index.js';
import { type ModelRuntime, modelRuntime } from '../history/runs/index.js';
import { type FolderOptions, Project } from '../project/project.js';
import { selectAssets } from '../project/select.js';
import type { Workspace } from '../project/workspace.js';
import { numberInLabel } from '../runtime/index.js';
import { review } from './review.js';

function oneAsset(estate: Estate, name: string): Asset {
  const [asset, ...others] = selectAssets(estate, name);
  if (asset && others.length === 0) return asset;
  throw new InputError(
    `"${name}" could be ${[asset, ...others].map((each) => each?.id).join(' or ')}. Name one of them.`,
  );
}

function versionNumbers(labels: readonly string[]): [number, number] | undefined {
  if (labels.length === 0) return undefined;
  const [a, b, ...more] = labels.map(numberInLabel);
  if (a && b && a !== b && more.length === 0) return [a, b];
  throw new InputError('Name two different versions, as in `callisto runtime orders V0045 V0046`, or none.');
}

/** A checkout with no base to compare with has no change of its own. */
function noChange(error: unknown): undefined {
  if (error instanceof InputError) return undefined;
  throw error;
}

export async function checkoutRuntime(
  workspace: Workspace,
  request: FolderOptions & { readonly model: string; readonly versions?: readonly string[] },
): Promise<ModelRuntime> {
  const numbers = versionNumbers(request.versions ?? []);
  const { store } = workspace;
  const project = await Project.inFolder(workspace, request);
  const estate = await project.estate();
  const asset = oneAsset(estate, request.model);
  const subject = { ...asset, dialect: dialectOf(estate, asset) };
  const history = openHistory(store, await repositoryKeyOf(store, request.project));
  const found = await modelRuntime(store, history, subject, numbers);
  const reviewed = numbers ? undefined : await review(project).catch(noChange);
  const change = reviewed?.impact.runtime.find(({ asset }) => asset === subject.id);
  return change?.kind === 'measured' ? { ...found, comparison: change } : found;
}
