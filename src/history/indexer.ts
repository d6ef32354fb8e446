import { firstParentLine } from '../git/index.js';
import type { Workspace } from '../project/workspace.js';
import type { Commit } from '../runtime/index.js';
import { forgetGaps, HistoryReader, recordCommit, recordLine, reopenCommits, type Store } from '../store/index.js';
import { type HistoryStatus, openHistory } from './history.js';
import { digestOf } from './states.js';
import { Steps, type StepsRequest } from './steps.js';

export interface IndexProgress {
  readonly done: number;
  readonly total: number;
  /** The commit that is being indexed. */
  readonly commit: Commit;
}

export interface IndexRequest extends StepsRequest {
  readonly key: string;
  /** Lets a checkout of the same remote find this history. */
  readonly origin?: string;
  readonly tip: string;
  /** Asked after each commit, with the number indexed so far. */
  readonly shouldPause?: (indexed: number) => boolean;
  readonly onProgress?: (progress: IndexProgress) => void;
}

export interface IndexResult extends HistoryStatus {
  /** How many commits this call indexed. */
  readonly indexed: number;
}

/** Makes the commits pending that were indexed without a package which can be had now. */
async function reopenGaps(store: Store, key: string, id: number, steps: Steps): Promise<void> {
  const reader = new HistoryReader(store, key);
  const { commits } = steps.line;
  const indexOf = (sha: string | null | undefined) => commits.findIndex((commit) => commit.sha === sha);
  const closed = [];
  for (const gap of await reader.gaps()) {
    const { missing, outage } = await steps.open(indexOf(gap.sha));
    if (!outage && !missing.has(gap.cause)) closed.push(gap);
  }
  const oldest = closed.length > 0 && (await reader.last({ sha: commits[0]?.sha }));
  if (!oldest) return;

  // A clone that has become shallower cannot index its first commit again without losing those before it.
  const hasOlder = (await reader.last({ position: oldest.position - 1 })) !== undefined;
  const since = Math.max(Math.min(...closed.map((gap) => gap.since)), oldest.position + Number(hasOlder));
  const end = await reader.endOfPending(Math.max(...closed.map((gap) => gap.until)));
  const causes = closed.map(({ cause }) => cause);
  if (!end || end.position < since) return forgetGaps(store, id, causes);
  const index = indexOf(end.commit.sha);
  if (index < 0 || (await steps.open(index)).outage) return;
  const until = { position: end.position, sha: end.commit.sha };
  await reopenCommits(store, id, { key, causes, since, until, ...(await steps.states(index)) });
}

/** Brings the history up to `tip`, newest commit first. Each commit is saved as it is done. */
export async function indexHistory(
  workspace: Pick<Workspace, 'analyser' | 'dataDir' | 'store'>,
  { onProgress, ...request }: IndexRequest,
): Promise<IndexResult> {
  const { store } = workspace;
  const { key, origin, repository, tip, settings, shouldPause } = request;
  const line = await firstParentLine(repository, tip);
  const steps = new Steps(workspace, request, line);
  const reader = new HistoryReader(store, key);
  const history = openHistory(store, key);

  // The list was once of missing packages. Without it, every stored history would have another basis.
  const recorded = { key, origin, basis: digestOf(JSON.stringify([settings, []])), ...line };
  // A tip that is indexed already needs no analysis, and so no package.
  const id =
    (await recordLine(store, recorded)) ??
    (await recordLine(store, { ...recorded, newest: await steps.states(line.commits.length - 1) }));
  if (id === undefined) throw new Error('The line was not recorded.');
  await reopenGaps(store, key, id, steps);

  const places = new Map(line.commits.map(({ sha }, index) => [sha, index]));
  const { pending: total } = await history.status();
  let indexed = 0;
  do {
    const next = await reader.last({ progress: 'pending' });
    // One that is not on our line belongs to another process, which has seen a later push.
    const index = next && places.get(next.commit.sha);
    if (!next || index === undefined) break;
    onProgress?.({ done: indexed, total, commit: next.commit });
    const isRecorded = await recordCommit(store, id, { ...next, sha: next.commit.sha, ...(await steps.step(index)) });
    if (isRecorded) indexed++;
    else if ((await reader.header())?.id !== id) break;
  } while (!shouldPause?.(indexed));
  return { ...(await history.status()), indexed };
}
