import type { Estate } from '../../estate/index.js';
import type { CheckoutRequest } from '../checkout.js';
import type { CodeOwners } from '../code-owners.js';
import type { Settings } from '../settings/schema.js';

/** What a question is about. */
export type AskScope =
  /** A folder on this machine: its indexed default branch, or with no index its work tree. */
  | ({ readonly kind: 'checkout' } & CheckoutRequest)
  | {
      readonly kind: 'repository';
      /** The key of its history, such as `githubKey(id)`. */
      readonly key: string;
      /** A pull request's head. Lineage is then the head's; versions and runs stay the default branch's. */
      readonly head?: Estate;
      readonly settings?: Settings;
      readonly codeOwners?: CodeOwners;
    };
