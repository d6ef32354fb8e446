import type { CompileSettings, FileTree } from '../../dbt/index.js';
import { changedFiles, differIn, firstParentLine, listCommit, type Repository } from '../../git/index.js';
import type { OwnChange } from '../../impact/index.js';
import type { Commit } from '../../runtime/index.js';
import { HistoryReader, type IndexedCommit, recordCommit, recordLine } from '../../store/index.js';
import { isCodeFile, isInside } from '../projects.js';
import { openRevisions, type PackageOptions } from '../revisions.js';
import type { Workspace } from '../workspace.js';
import { type HistoryStatus, openHistory } from './history.js';
import { digestOf } from './states.js';

export interface IndexProgress {
  readonly done: number;
  readonly total: number;
  /** The commit that is being indexed. */
  readonly commit: Commit;
}

export interface IndexRequest {
  readonly key: string;
  /** Lets a checkout of the same remote find this history. */
  readonly origin?: string;
  readonly repository: Repository;
  readonly tip: string;
  /** They serve every commit. Other settings than last time mean indexing afresh. */
  readonly settings: CompileSettings;
  readonly packages?: PackageOptions;
  /** Asked after each commit, with the number indexed so far. */
  readonly shouldPause?: (indexed: number) => boolean;
  readonly onProgress?: (progress: IndexProgress) => void;
}

export interface IndexResult extends HistoryStatus {
  /** How many commits this call indexed. */
  readonly indexed: number;
}

/** For how many commits a breakage is looked past, to find what a model was before it. */
const LOOK_BACK = 50;
const NO_FILES: FileTree = { files: new Map(), read: () => Promise.resolve(new Map()) };

type Step = Pick<IndexedCommit, 'earlier' | 'changes' | 'cutShort'>;

/** A commit's step depends on git and the settings alone, so the order and number of runs cannot show in the result. */
class Steps {
  private readonly trees = new Map<string, FileTree>();

  constructor(
    private readonly workspace: Pick<Workspace, 'analyser' | 'dataDir'>,
    private readonly request: Omit<IndexRequest, 'onProgress'>,
    private readonly line: { readonly commits: readonly Commit[]; readonly shallow: boolean },
  ) {}

  /** Before the first commit there are no files. */
  async tree(index: number): Promise<FileTree> {
    const sha = this.line.commits[index]?.sha;
    if (sha === undefined) return NO_FILES;
    const tree = this.trees.get(sha) ?? (await this.open(sha));
    this.trees.set(sha, tree);
    for (const old of [...this.trees.keys()].slice(0, -2)) this.trees.delete(old);
    return tree;
  }

  async step(index: number): Promise<Step> {
    if (!(await this.touchesProject(index))) return { earlier: [], changes: [], cutShort: false };
    const head = await this.tree(index);
    const compareWith = async (base: number) =>
      this.workspace.analyser.step({ base: await this.tree(base), head }, this.request);
    let base = index - 1;
    const first = await compareWith(base);
    const changes = new Map<string, OwnChange>(first.changes.map((change) => [change.asset, change]));
    let { doubtful } = first;
    for (let looks = 0; doubtful.length > 0 && base >= 0 && looks < LOOK_BACK; looks++) {
      while (!(await this.touchesProject(base))) base--;
      const older = await compareWith(--base);
      const waiting = new Set(doubtful);
      for (const id of waiting) changes.delete(id);
      for (const change of older.changes) if (waiting.has(change.asset)) changes.set(change.asset, change);
      doubtful = older.doubtful.filter((id) => waiting.has(id));
    }
    // The oldest commit keeps its states for whatever a deeper clone puts before it.
    const earlier = index === 0 ? [] : first.earlier;
    return { earlier, changes: [...changes.values()], cutShort: this.line.shallow && base < 0 };
  }

  private async touchesProject(index: number): Promise<boolean> {
    const [parent, commit] = [this.line.commits[index - 1], this.line.commits[index]];
    if (!parent || !commit) return true;
    if (!(await differIn(this.request.repository, [parent.sha, commit.sha], isCodeFile))) return false;
    const trees = { head: await this.tree(index), base: await this.tree(index - 1) };
    const folders = await this.workspace.analyser.scope(trees, this.request);
    const changed = changedFiles(trees.base.files, trees.head.files);
    return changed.some((file) => folders.some((folder) => isInside(file, folder)));
  }

  private async open(sha: string): Promise<FileTree> {
    const { repository, settings, packages } = this.request;
    const listing = await listCommit(repository, sha);
    const options = { dataDir: this.workspace.dataDir, ...packages, dirs: settings.dirs };
    return (await openRevisions(repository, { base: listing, head: listing }, options)).trees.head;
  }
}

/** Brings the history up to `tip`, newest commit first. Each commit is saved as it is done. */
export async function indexHistory(
  workspace: Pick<Workspace, 'analyser' | 'dataDir' | 'store'>,
  { onProgress, ...request }: IndexRequest,
): Promise<IndexResult> {
  const { store, analyser } = workspace;
  const { key, origin, repository, tip, settings, shouldPause } = request;
  const line = await firstParentLine(repository, tip);
  const steps = new Steps(workspace, request, line);
  const reader = new HistoryReader(store, key);
  const history = openHistory(store, key);

  const newest = await steps.tree(line.commits.length - 1);
  const states = await analyser.states(newest, { settings });
  const basis = digestOf(JSON.stringify([settings, Object.keys(newest.unavailablePackages ?? {}).sort()]));
  const id = await recordLine(store, { key, origin, basis, ...line, states });

  const places = new Map(line.commits.map(({ sha }, index) => [sha, index]));
  const { pending: total } = await history.status();
  let indexed = 0;
  do {
    const next = await reader.last({ progress: 'pending' });
    // One that is not on our line belongs to another process, which has seen a later push.
    const index = next && places.get(next.commit.sha);
    if (!next || index === undefined) break;
    onProgress?.({ done: indexed, total, commit: next.commit });
    const recorded = await recordCommit(store, id, { ...next, sha: next.commit.sha, ...(await steps.step(index)) });
    if (recorded) indexed++;
    else if ((await reader.header())?.id !== id) break;
  } while (!shouldPause?.(indexed));
  return { ...(await history.status()), indexed };
}
