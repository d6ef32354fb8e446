import { mirrorBranch, mirrorPullRequest, removeMirror, withSoundMirror } from '../git/index.js';

interface Remote {
  readonly cloneUrl: string;
  readonly token: string;
}

/** The bare copy of a hosted repository. Open what was fetched with `Project.inMirror`. */
export class Mirror {
  constructor(
    private readonly dataDir: string,
    readonly repositoryId: number,
    private readonly signal?: AbortSignal,
  ) {}

  fetchPull({ cloneUrl, token }: Remote, number: number, baseBranch: string) {
    return mirrorPullRequest(this.dataDir, this.repositoryId, { cloneUrl, token, number, baseBranch }, this.signal);
  }

  /** Undefined when there is no such branch, as in an empty repository. */
  fetchBranch({ cloneUrl, token }: Remote, branch: string) {
    return mirrorBranch(this.dataDir, this.repositoryId, { cloneUrl, token, branch }, this.signal);
  }

  /** Runs work that fetches and reads, and once more if the mirror turns out to need repair. */
  withRepair<T>(work: () => Promise<T>, onRepair: (repair: 'unlocked' | 'discarded') => Promise<void>): Promise<T> {
    return withSoundMirror(this.dataDir, this.repositoryId, work, onRepair);
  }

  remove(): Promise<void> {
    return removeMirror(this.dataDir, this.repositoryId);
  }
}
