import { DAY, HOUR } from '../runtime/durations.js';
import type { Store } from './database.js';
import type { Admission } from './tables/conversations.js';

/** Each key starts with its surface's name. */
export interface QuestionKeys {
  readonly id: string;
  readonly person: string;
  readonly thread: string;
}

/** Longer than any surface goes on redelivering. */
const KEPT_MS = 30 * DAY;

/** The questions that chat surfaces have taken, and what each thread remembers. */
export class Conversations {
  constructor(private readonly store: Store) {}

  /** Counts a question against its person's last hour. One that comes again counts once, and is judged as before. */
  admit({ id, person, thread }: QuestionKeys, perHour: number, now = Date.now()): Promise<Admission> {
    return this.store.transaction().execute(async (transaction) => {
      await transaction
        .deleteFrom('questions')
        .where('asked_at', '<', now - KEPT_MS)
        .execute();
      const questions = transaction.selectFrom('questions').select('admission');
      const known = await questions.where('id', '=', id).executeTakeFirst();
      if (known) return known.admission;
      const recent = await questions
        .where('person', '=', person)
        .where('asked_at', '>', now - HOUR)
        .execute();
      const count = (wanted: Admission) => recent.filter(({ admission }) => admission === wanted).length;
      const admission = count('answer') < perHour ? 'answer' : count('warn') === 0 ? 'warn' : 'drop';
      const row = { id, person, thread, asked_at: now, is_open: Number(admission !== 'drop') };
      await transaction
        .insertInto('questions')
        .values({ ...row, admission })
        .execute();
      return admission;
    });
  }

  /** Whether an earlier question of the same thread, asked after `since`, still waits for its reply. */
  async isBehindAnother({ id, thread }: QuestionKeys, since: number): Promise<boolean> {
    const earlier = this.store
      .selectFrom('questions')
      .select('id')
      .where((where) => where.and({ thread, is_open: 1 }))
      .where('asked_at', '>', since)
      .where('position', '<', this.store.selectFrom('questions').select('position').where('id', '=', id));
    return (await earlier.executeTakeFirst()) !== undefined;
  }

  async recall(thread: string): Promise<unknown> {
    const row = await this.store.selectFrom('threads').select('memory').where('key', '=', thread).executeTakeFirst();
    return row && JSON.parse(row.memory);
  }

  /** Without a `memory`, the thread keeps the one that it has. */
  async close({ id, thread }: QuestionKeys, memory: unknown): Promise<void> {
    if (memory !== undefined) {
      const fields = { memory: JSON.stringify(memory) };
      await this.store
        .insertInto('threads')
        .values({ key: thread, ...fields })
        .onConflict((conflict) => conflict.column('key').doUpdateSet(fields))
        .execute();
    }
    await this.store.updateTable('questions').set({ is_open: 0 }).where('id', '=', id).execute();
  }
}
