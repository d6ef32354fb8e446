import type { Problem } from '../estate/index.js';
import type { Edit } from '../impact/index.js';
import type { Commit } from './version.js';

/** A job version or a column version, as it is shown. */
export interface Version {
  readonly label: string;
  readonly number: number;
  readonly commit: Commit;
  /** For a column, the label of the job version that brought it. */
  readonly jobVersion?: string;
  readonly edits: readonly Edit[];
  readonly unknown: boolean;
  /** Its first successful production run among those that are recorded. */
  readonly firstRun?: {
    readonly time: number;
    readonly origin: string;
    readonly matchedBy: 'statement' | 'commit' | 'inferred';
  };
}

export interface VersionList {
  readonly asset: string;
  readonly name: string;
  readonly column?: string;
  /** It has been deleted or disabled. */
  readonly gone: boolean;
  /** Why it cannot be built now. Its latest edits may then have no version yet. */
  readonly faults: readonly Problem[];
  /** Older versions may yet be found, which would renumber these: commits are `pending`, or the clone is `shallow`. */
  readonly provisional: boolean;
  readonly pending: number;
  readonly shallow: boolean;
  /** Oldest first. */
  readonly versions: readonly Version[];
  /** The labels of the job versions that could not be fully analysed, and so may have changed any column. */
  readonly unanalysed: readonly string[];
}

/** Its `versions` are those after `from`, up to and including `to`. */
export interface VersionDiff extends VersionList {
  readonly from: Version;
  readonly to: Version;
  /** The model's rendered queries. */
  readonly sql: readonly { readonly branch: 'full' | 'incremental'; readonly before: string; readonly after: string }[];
}
