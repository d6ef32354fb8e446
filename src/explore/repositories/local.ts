import path from 'node:path';
import { InputError, messageOf } from '../../errors/index.js';
import { originUrl } from '../../git/index.js';
import { indexCheckout, type IndexProgress } from '../../history/index.js';
import { checkoutKey, originOf } from '../../history/keys.js';
import { type FolderOptions, Project } from '../../project/project.js';
import type { Workspace } from '../../project/workspace.js';
import { CheckoutPulls } from '../../review/pulls/index.js';
import type { Catalogue, Indexing, ListedRepository } from './repository.js';

const ID = 'local';
/** Older merges are analysed when they are opened. */
const MERGES_PREPARED = 10;

interface LocalRequest extends FolderOptions {
  /** By default, the default branch. */
  readonly branch?: string;
}

/** A folder on this machine. It can be read at once, and gains its history as that is indexed. */
export class LocalProject implements Catalogue {
  private indexing: Indexing = { state: 'running', done: 0, total: 0 };
  private readonly pulls;

  private constructor(
    private readonly workspace: Workspace,
    private readonly request: LocalRequest & { readonly project: string },
    private readonly url: string | undefined,
  ) {
    const key = checkoutKey(request.project);
    this.pulls = new CheckoutPulls(workspace, { request: { ...request, base: request.branch }, key, url });
  }

  static async at(workspace: Workspace, request: LocalRequest): Promise<LocalProject> {
    const { folder, git } = await Project.inFolder(workspace, request);
    const origin = git && originOf((await originUrl(git.root)) ?? '');
    return new LocalProject(workspace, { ...request, project: folder }, origin && `https://${origin}`);
  }

  /** Ends after the commit at which `signal` aborts. The next run goes on from there. */
  async index(signal: AbortSignal, onProgress: (progress: IndexProgress) => void): Promise<Indexing> {
    try {
      await indexCheckout(this.workspace, {
        ...this.request,
        shouldPause: () => signal.aborted,
        onProgress: (progress) => {
          this.indexing = { state: 'running', done: progress.done, total: progress.total };
          onProgress(progress);
        },
      });
      this.indexing = { state: 'done' };
    } catch (error) {
      const reason = error instanceof InputError ? error.message : `Indexing failed: ${messageOf(error)}`;
      this.indexing = { state: 'unavailable', reason };
    }
    return this.indexing;
  }

  prepareReports(signal: AbortSignal): Promise<void> {
    return this.pulls.prepare(MERGES_PREPARED, signal);
  }

  list() {
    return Promise.resolve([this.listed()]);
  }

  open(id: string) {
    const scope = { ...this.request, kind: 'checkout' } as const;
    return Promise.resolve(
      id === ID
        ? { ...this.listed(), key: checkoutKey(scope.project), scope, options: {}, pulls: this.pulls }
        : undefined,
    );
  }

  private listed(): ListedRepository {
    return { id: ID, name: path.basename(this.request.project), url: this.url, indexing: this.indexing };
  }
}
