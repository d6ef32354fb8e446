import { sql } from 'kysely';
import type { Store } from './database.js';

/** What an asset, a consumer or the estate as a whole is at some commit. */
export interface State {
  /** What it is the state of. */
  readonly subject: string;
  readonly digest: string;
  /** JSON. */
  readonly body: string;
  readonly keys: readonly string[];
}

/** From `since`, and before `until`. */
export interface CommitRange {
  readonly since: number;
  readonly until: number;
}

export const ALWAYS: CommitRange = { since: Number.MIN_SAFE_INTEGER, until: Number.MAX_SAFE_INTEGER };

/** Which state each subject has over each range of positions. For use inside a transaction. */
export class Spans {
  constructor(
    private readonly store: Store,
    private readonly history: number,
  ) {}

  /** Gives the subject this state over the range, or none, whatever it had there. */
  async assign(subject: string, state: State | undefined, { since, until }: CommitRange): Promise<void> {
    if (since >= until) return;
    const { store, history } = this;
    const overlapped = await store
      .deleteFrom('history_spans')
      .where((where) => where.and({ history, subject }))
      .where('since', '<', until)
      .where('until', '>', since)
      .returningAll()
      .execute();
    const spans = [
      ...overlapped.filter((span) => span.since < since).map((span) => ({ ...span, until: since })),
      ...overlapped.filter((span) => span.until > until).map((span) => ({ ...span, since: until })),
      ...(state ? [{ history, subject, since, until, state: await this.idOf(state) }] : []),
    ];
    if (spans.length > 0) await store.insertInto('history_spans').values(spans).execute();
  }

  /** Makes these the only states over the range. */
  async assignAll(states: readonly State[], range: CommitRange): Promise<void> {
    const held = await this.store
      .selectFrom('history_spans as span')
      .innerJoin('history_states as state', 'state.id', 'span.state')
      .select(['subject', 'since', 'until', 'digest'])
      .where('span.history', '=', this.history)
      .where('since', '<', range.until)
      .where('until', '>', range.since)
      .execute();
    const throughout = held.filter((span) => span.since <= range.since && span.until >= range.until);
    const digests = new Map(throughout.map(({ subject, digest }) => [subject, digest]));
    const gone = new Set(held.map(({ subject }) => subject));
    for (const state of states) {
      gone.delete(state.subject);
      if (digests.get(state.subject) !== state.digest) await this.assign(state.subject, state, range);
    }
    for (const subject of gone) await this.assign(subject, undefined, range);
  }

  async dropUnusedStates(): Promise<void> {
    const { store, history } = this;
    const used = store.selectFrom('history_spans').select('state').where('history', '=', history);
    await store.deleteFrom('history_keys').where('history', '=', history).where('state', 'not in', used).execute();
    await store.deleteFrom('history_states').where('history', '=', history).where('id', 'not in', used).execute();
  }

  private async idOf({ digest, body, keys }: State): Promise<number> {
    const { store, history } = this;
    const known = store
      .selectFrom('history_states')
      .select('id')
      .where((where) => where.and({ history, digest }));
    const found = await known.executeTakeFirst();
    if (found) return found.id;
    const added = store.insertInto('history_states').values({ history, digest, body }).returning('id');
    const { id } = await added.executeTakeFirstOrThrow();
    await sql`insert or ignore into history_keys (history, key, state)
      select ${history}, value, ${id} from json_each(${JSON.stringify(keys)})`.execute(store);
    return id;
  }
}
