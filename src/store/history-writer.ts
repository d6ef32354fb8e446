/**
 * Commits are indexed newest first. A run of pending commits holds the states of its newest one, so indexing that
 * one only has to hand down what differs at its parent. Each write is one transaction.
 */
import type { Commit } from '../runtime/index.js';
import type { Store } from './database.js';
import { ALWAYS, Spans, type State } from './history-spans.js';
import { inChunks } from './statements.js';

export interface Line {
  readonly key: string;
  readonly origin?: string;
  /** When it differs from the stored one, all that was indexed is dropped. */
  readonly basis: string;
  /** Oldest first. */
  readonly commits: readonly Commit[];
  /** Whether the oldest has a parent that the clone lacks. */
  readonly shallow: boolean;
  /** The states at the newest. */
  readonly states: readonly State[];
}

export interface IndexedCommit {
  readonly sha: string;
  readonly position: number;
  readonly cutShort: boolean;
  /** The subjects that differ at its parent, with their state there if they had one. */
  readonly earlier: readonly { readonly subject: string; readonly state?: State }[];
  /** Plain JSON. */
  readonly changes: readonly { readonly asset: string }[];
}

const CONTENT_TABLES = [
  'history_commits',
  'history_changes',
  'history_spans',
  'history_keys',
  'history_states',
] as const;

/** Where the run of pending commits that reaches up to `position` starts. */
async function startOfPending(store: Store, history: number, position: number): Promise<number> {
  const indexed = await store
    .selectFrom('history_commits')
    .select(({ fn }) => fn.max<number | null>('position').as('position'))
    .where('history', '=', history)
    .where('progress', 'in', ['done', 'cut-short'])
    .where('position', '<=', position)
    .executeTakeFirstOrThrow();
  return indexed.position === null ? ALWAYS.since : indexed.position + 1;
}

async function drop(store: Store, history: number, side: '<' | '>', position: number): Promise<void> {
  for (const table of ['history_commits', 'history_changes'] as const)
    await store.deleteFrom(table).where('history', '=', history).where('position', side, position).execute();
}

async function forget(store: Store, key: string, keptBasis: string): Promise<void> {
  const stale = store.deleteFrom('histories').where('key', '=', key).where('basis', '!=', keptBasis);
  const dropped = await stale.returning('id').executeTakeFirst();
  if (dropped)
    for (const table of CONTENT_TABLES) await store.deleteFrom(table).where('history', '=', dropped.id).execute();
}

export const forgetHistory = (store: Store, key: string): Promise<void> =>
  store.transaction().execute((transaction) => forget(transaction, key, ''));

/** Brings the stored line into step with git's: what is new is pending, and what has left it is dropped. Returns its id. */
export function recordLine(outer: Store, { key, origin, basis, commits, shallow, states }: Line): Promise<number> {
  return outer.transaction().execute(async (store) => {
    await forget(store, key, basis);
    const { id: history, shallow: wasShallow } = await store
      .insertInto('histories')
      .values({ key, origin, basis, shallow: Number(shallow) })
      .onConflict((conflict) => conflict.column('key').doUpdateSet({ origin: origin ?? null }))
      .returning(['id', 'shallow'])
      .executeTakeFirstOrThrow();
    const line = store.selectFrom('history_commits').select(['sha', 'position', 'progress']);
    const stored = await line.where('history', '=', history).execute();
    const positions = new Map(stored.map(({ sha, position }) => [sha, position]));
    const fork = commits.findLastIndex(({ sha }) => positions.has(sha));
    const forkPosition = positions.get(commits[fork]?.sha ?? '');
    const first = forkPosition === undefined ? 0 : forkPosition - fork;
    await drop(store, history, '>', forkPosition ?? ALWAYS.since);

    // A clone that is shallower than before takes nothing away, unless that part can now never be finished.
    const beyond = forkPosition === undefined ? [] : stored.filter(({ position }) => position <= first);
    const keepsOlder = beyond.length > 1 && beyond.every(({ progress }) => progress !== 'pending');
    if (!keepsOlder) await drop(store, history, '<', first);
    const isShallow = keepsOlder ? wasShallow : Number(shallow);
    await store.updateTable('histories').set({ shallow: isShallow }).where('id', '=', history).execute();
    if (beyond.length === 0) {
      const cutShort = store
        .updateTable('history_commits')
        .where((where) => where.and({ history, progress: 'cut-short' }));
      await cutShort.set({ progress: 'pending' }).execute();
    }

    const rows = commits
      .map((commit, index) => ({ commit, position: first + index }))
      .filter(({ commit }) => !positions.has(commit.sha))
      .map(({ commit, position }) => {
        const { sha, time } = commit;
        return { history, position, sha, time, details: JSON.stringify(commit), progress: 'pending' as const };
      });
    await inChunks(rows, (chunk) => store.insertInto('history_commits').values(chunk));

    const spans = new Spans(store, history);
    await spans.assignAll(states, await startOfPending(store, history, first + commits.length - 1));
    if (stored.some(({ position }) => position > (forkPosition ?? ALWAYS.since))) await spans.dropUnusedStates();
    return history;
  });
}

/** Records the newest pending commit. If another process has done so, or has moved the line, it returns false. */
export function recordCommit(outer: Store, history: number, indexed: IndexedCommit): Promise<boolean> {
  const { sha, position, cutShort, earlier, changes } = indexed;
  return outer.transaction().execute(async (store) => {
    const pending = store.selectFrom('history_commits').where((where) => where.and({ history, progress: 'pending' }));
    const { numUpdatedRows } = await store
      .updateTable('history_commits')
      .set({ progress: cutShort ? 'cut-short' : 'done' })
      .where((where) => where.and({ history, position, sha }))
      .where(
        'position',
        '=',
        pending.select(({ fn }) => fn.max('position').as('newest')),
      )
      .executeTakeFirstOrThrow();
    if (numUpdatedRows === 0n) return false;

    const range = { since: await startOfPending(store, history, position - 1), until: position };
    const spans = new Spans(store, history);
    for (const { subject, state } of earlier) await spans.assign(subject, state, range);
    await store
      .deleteFrom('history_changes')
      .where((where) => where.and({ history, position }))
      .execute();
    for (const change of changes) {
      const row = { history, position, asset: change.asset, details: JSON.stringify(change) };
      await store.insertInto('history_changes').values(row).execute();
    }
    return true;
  });
}
