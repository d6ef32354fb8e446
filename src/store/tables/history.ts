import type { Generated } from 'kysely';

/** `cut-short`: indexed, but it needed commits that a shallow clone lacks. */
export type CommitProgress = 'pending' | 'done' | 'cut-short';

/**
 * A commit's `position` is its parent's plus one. Only the order means anything: deepening a clone adds lower ones.
 * `details` and `body` are JSON.
 */
export interface HistoryTables {
  histories: {
    id: Generated<number>;
    key: string;
    origin: string | null;
    /** Digest of what the analysis depends on besides the commits. */
    basis: string;
    shallow: number;
  };
  history_commits: {
    history: number;
    position: number;
    sha: string;
    time: number;
    details: string;
    progress: CommitProgress;
  };
  /**
   * The commits from `since` to `until`, both included, were indexed without the package that `cause` names, which the
   * commit `sha` asks for. With no `sha`, there is nothing to wait for before they are indexed again.
   */
  history_gaps: { history: number; cause: string; sha: string | null; since: number; until: number };
  history_changes: { history: number; asset: string; position: number; details: string };
  /** Each distinct state is stored once, with the keys that find it, and the spans of commits over which it held. */
  history_states: { id: Generated<number>; history: number; digest: string; body: string };
  history_keys: { history: number; key: string; state: number };
  history_spans: { history: number; subject: string; since: number; until: number; state: number };
}
