import type { Generated } from 'kysely';

/** `warn`: the first question over a person's limit, which is told so. Later ones are dropped. */
export type Admission = 'answer' | 'warn' | 'drop';

/** Who asked and where, never what. */
export interface ConversationTables {
  questions: {
    position: Generated<number>;
    id: string;
    person: string;
    thread: string;
    asked_at: number;
    admission: Admission;
    is_open: number;
  };
  /** `memory` is JSON. */
  threads: { key: string; memory: string };
}
