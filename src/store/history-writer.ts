/**
 * Commits are indexed newest first. A run of pending commits holds the states of its newest one, so indexing that
 * one only has to hand down what differs at its parent. Each write is one transaction.
 */
import { sql } from 'kysely';
import type { Commit } from '../runtime/index.js';
import type { Store } from './database.js';
import { HistoryReader } from './history-reader.js';
import { ALWAYS, Spans, type State } from './history-spans.js';
import { inChunks } from './statements.js';

/** The packages that an analysis went without, each with a commit that asks for it. */
export type Missing = ReadonlyMap<string, string>;

/** The estate at one commit. */
export interface States {
  readonly states: readonly State[];
  readonly missing: Missing;
}

export interface BranchLine {
  readonly key: string;
  readonly origin?: string;
  /** When it differs from the stored one, all that was indexed is dropped. */
  readonly basis: string;
  /** Oldest first. */
  readonly commits: readonly Commit[];
  /** Whether the oldest has a parent that the clone lacks. */
  readonly shallow: boolean;
  /** May be left out when the newest is indexed already. */
  readonly newest?: States;
}

export interface IndexedCommit {
  readonly sha: string;
  readonly position: number;
  readonly cutShort: boolean;
  readonly missing: Missing;
  /** The subjects that differ at its parent, with their state there if they had one. */
  readonly earlier: readonly { readonly subject: string; readonly state?: State }[];
  /** Plain JSON. */
  readonly changes: readonly { readonly asset: string }[];
}

interface Reopening extends States {
  readonly key: string;
  /** The gaps that this closes. */
  readonly causes: readonly string[];
  readonly since: number;
  /** The commit that `states` are of, which ends the pending run. */
  readonly until: { readonly position: number; readonly sha: string };
}

const CONTENT_TABLES = [
  'history_gaps',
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

/** States are handed down, so what was missing at `until` may show anywhere in the pending run below it. */
async function noteGaps(store: Store, history: number, missing: Missing, since: number, until: number): Promise<void> {
  for (const [cause, sha] of since <= until ? missing : []) {
    const widened = {
      sha,
      since: sql<number>`min(since, excluded.since)`,
      until: sql<number>`max(until, excluded.until)`,
    };
    await store
      .insertInto('history_gaps')
      .values({ history, cause, sha, since, until })
      .onConflict((conflict) => conflict.columns(['history', 'cause']).doUpdateSet(widened))
      .execute();
  }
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

/**
 * Brings the stored line into step with git's: what is new is pending, and what has left it is dropped. Returns its id,
 * or nothing if that takes the states of the `newest`.
 */
export function recordLine(
  outer: Store,
  { key, origin, basis, commits, shallow, newest }: BranchLine,
): Promise<number | undefined> {
  return outer.transaction().execute(async (store) => {
    if (!newest) {
      const reader = new HistoryReader(store, key);
      const [header, last] = [await reader.header(), await reader.last()];
      if (header?.basis !== basis || last?.progress !== 'done' || last.commit.sha !== commits.at(-1)?.sha)
        return undefined;
    }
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
    if (newest) {
      const tip = first + commits.length - 1;
      const since = await startOfPending(store, history, tip);
      await spans.assignAll(newest.states, { ...ALWAYS, since });
      await noteGaps(store, history, newest.missing, since, tip);
    }
    if (stored.some(({ position }) => position > (forkPosition ?? ALWAYS.since))) await spans.dropUnusedStates();
    return history;
  });
}

/** Makes indexed commits pending again. It does nothing if another process has moved the end of their run. */
export function reopenCommits(outer: Store, history: number, reopening: Reopening): Promise<void> {
  const { key, causes, until, states, missing } = reopening;
  return outer.transaction().execute(async (store) => {
    const reader = new HistoryReader(store, key);
    const end = await reader.endOfPending(until.position);
    if ((await reader.header())?.id !== history || end?.commit.sha !== until.sha) return;
    await store
      .updateTable('history_commits')
      .set({ progress: 'pending' })
      .where('history', '=', history)
      .where((where) => where.between('position', reopening.since, end.position))
      .execute();
    const since = await startOfPending(store, history, end.position);
    const isTip = (await reader.last())?.position === end.position;
    const spans = new Spans(store, history);
    await spans.assignAll(states, { since, until: isTip ? ALWAYS.until : end.position + 1 });
    await spans.dropUnusedStates();
    await forgetGaps(store, history, causes);
    await noteGaps(store, history, missing, since, end.position);
  });
}

export async function forgetGaps(store: Store, history: number, causes: readonly string[]): Promise<void> {
  await store.deleteFrom('history_gaps').where('history', '=', history).where('cause', 'in', causes).execute();
}

/** Records the newest pending commit. If another process has done so, or has moved the line, it returns false. */
export function recordCommit(outer: Store, history: number, indexed: IndexedCommit): Promise<boolean> {
  const { sha, position, cutShort, earlier, changes, missing } = indexed;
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
    await noteGaps(store, history, missing, range.since, position);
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
