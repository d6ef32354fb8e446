import type { CompileSettings, FileTree } from '../dbt/index.js';
import type { Estate } from '../estate/index.js';
import type { Impact, OwnChanges } from '../impact/index.js';
import type { IndexedCommit, State } from '../store/index.js';

export type Side = 'base' | 'head';

/** One revision, as the worker is told of it. It asks for each file's text when it needs it. */
export interface Revision {
  readonly files: FileTree['files'];
  readonly unavailablePackages?: FileTree['unavailablePackages'];
  readonly abandoned: Readonly<Record<string, string>>;
}

/** What a commit changes, and the states that differ before it. */
export type Step = OwnChanges & Pick<IndexedCommit, 'earlier'>;

export interface Task {
  /** `lineage` and `states` are of the head alone. */
  readonly question:
    | { readonly kind: 'lineage'; readonly sql: boolean }
    /** `forWarehouse` adds what is needed to join the impact to the store: its `jobs` and `outline`. */
    | { readonly kind: 'impact'; readonly forWarehouse?: boolean }
    | { readonly kind: 'scope' }
    | { readonly kind: 'states' }
    | { readonly kind: 'step' };
  readonly settings: CompileSettings;
  readonly base: Revision;
  readonly head: Revision;
  /** Asks for `work` statuses, to find the file that made an earlier attempt fail. */
  readonly traced: boolean;
}

export type Answer =
  | { readonly kind: 'lineage'; readonly estate: Estate }
  | { readonly kind: 'impact'; readonly impact: Impact }
  | { readonly kind: 'states'; readonly states: readonly State[] }
  | { readonly kind: 'step'; readonly step: Step }
  | {
      readonly kind: 'scope';
      readonly folders: readonly string[];
      /** The files and folders among them that hold dbt's code. */
      readonly code: readonly string[];
    };

export type ToWorker =
  | { readonly kind: 'task'; readonly task: Task }
  | { readonly kind: 'stop' }
  | { readonly kind: 'texts'; readonly request: number; readonly texts: Awaited<ReturnType<FileTree['read']>> };

export type FromWorker =
  | { readonly kind: 'read'; readonly request: number; readonly side: Side; readonly paths: readonly string[] }
  | { readonly kind: 'answer'; readonly answer: Answer }
  | { readonly kind: 'error'; readonly error: Error; readonly work?: Work };

export interface Progress {
  readonly side: Side;
  readonly stage: string;
  readonly done: number;
  readonly total: number;
}

/** A file that the worker has started on. */
export interface Work {
  readonly side: Side;
  readonly file: string;
}

export type Status =
  /** Ends the work before it. With no `work`, what follows is for the project as a whole. */
  | { readonly kind: 'work'; readonly work?: Work }
  | ({ readonly kind: 'progress' } & Progress)
  /** The CPU time used since the last such status. `serial` numbers the work on a file that is in progress, or is 0. */
  | { readonly kind: 'cpu'; readonly seconds: number; readonly serial: number };

/** Statuses go by blocking writes to this descriptor, one JSON a line: a message would never leave a stalled process. */
export const STATUS_FD = 3;
