import type { Step, Thread } from '../ask/index.js';
import type { Estate } from '../estate/index.js';
import type { CodeOwners } from '../project/code-owners.js';
import type { FolderOptions } from '../project/project.js';
import type { Settings } from '../project/settings/schema.js';
import type { Plugins } from './plugins.js';

/** What a question is about. */
export type AskScope =
  /** A folder on this machine: its indexed default branch, or with no index its work tree. */
  | ({ readonly kind: 'checkout' } & FolderOptions)
  | {
      readonly kind: 'repository';
      /** The key of its history, such as `githubKey(id)`. */
      readonly key: string;
      /** A pull request's head. Lineage is then the head's; versions and runs stay the default branch's. */
      readonly head?: Estate;
      readonly settings?: Settings;
      readonly codeOwners?: CodeOwners;
    };

export interface AskOptions {
  /** Milliseconds since the epoch. */
  readonly now?: number;
  /** From the last answer. */
  readonly thread?: Thread;
  /** What a question that names nothing is about, such as the column on a commented line. The thread's comes first. */
  readonly subject?: string;
  readonly onStep?: (step: Step) => void;
  /** Instead of those that the environment configures. */
  readonly plugins?: Plugins;
}
