import type { Selectable } from 'kysely';
import type { Store } from './database.js';
import type { Schema } from './schema.js';

export interface NewJob {
  /** Selects the handler, and with it the payload's schema. */
  readonly kind: string;
  /** The repository that it works on, if any. The queue shares its slots between repositories. */
  readonly repositoryId?: number;
  /** Names the event that asked for it. An event that arrives twice makes one job. */
  readonly delivery: string;
  /** Jobs of one lane run one at a time, in order, and any of them does the work of those before it. */
  readonly lane: string;
  /** Plain JSON. */
  readonly payload: unknown;
}

export interface Job extends NewJob {
  readonly id: number;
  /** Counts from 1, and includes attempts that a crash cut short. */
  readonly attempt: number;
  /** What an earlier attempt saved, if anything. */
  readonly checkpoint: unknown;
  readonly createdAt: number;
}

interface JobCount {
  readonly state: string;
  readonly count: number;
  /** When the oldest of them was made. */
  readonly since: number;
}

const UNFINISHED = ['queued', 'running'] as const;

const jobOf = (row: Selectable<Schema['jobs']>): Job => ({
  id: row.id,
  kind: row.kind,
  repositoryId: row.repository_id ?? undefined,
  delivery: row.delivery,
  lane: row.lane,
  attempt: row.attempts,
  createdAt: row.created_at,
  payload: JSON.parse(row.payload),
  checkpoint: JSON.parse(row.checkpoint ?? 'null'),
});

/** The jobs table. Times are milliseconds since the epoch. */
export class Jobs {
  constructor(private readonly store: Store) {}

  /** Supersedes the lane's jobs that never started. One that did may have something to finish. */
  add({ kind, repositoryId, delivery, lane, payload }: NewJob, now: number): Promise<void> {
    return this.store.transaction().execute(async (transaction) => {
      const row = { delivery, lane, payload: JSON.stringify(payload), attempts: 0, created_at: now, due_at: now };
      const added = await transaction
        .insertInto('jobs')
        .values({ ...row, kind, repository_id: repositoryId, state: 'queued' })
        .onConflict((conflict) => conflict.column('delivery').doNothing())
        .returning('id')
        .executeTakeFirst();
      if (added === undefined) return;
      await transaction
        .updateTable('jobs')
        .set({ state: 'superseded' })
        .where((where) => where.and({ state: 'queued', lane, attempts: 0 }))
        .where('checkpoint', 'is', null)
        .where('id', '<', added.id)
        .execute();
    });
  }

  /** Supersedes each job that waits for another attempt ahead of a newer one, which takes on its checkpoint. */
  async handOver(): Promise<void> {
    const pairs = await this.store
      .selectFrom('jobs as old')
      .innerJoin('jobs as next', (join) => join.onRef('next.lane', '=', 'old.lane').onRef('next.id', '>', 'old.id'))
      .where((where) => where.and({ 'old.state': 'queued', 'next.state': 'queued' }))
      .select(['old.id', 'old.lane', 'old.checkpoint'])
      .distinct()
      .orderBy('old.id')
      .execute();
    for (const { id, lane, checkpoint } of pairs) {
      await this.store.transaction().execute(async (transaction) => {
        await transaction.updateTable('jobs').set({ state: 'superseded' }).where('id', '=', id).execute();
        if (checkpoint === null) return;
        const newer = transaction.updateTable('jobs').where((where) => where.and({ lane, state: 'queued' }));
        await newer.set({ checkpoint }).execute();
      });
    }
  }

  /** Marks the job that has been due longest as running, and returns it. `except` lists repositories to skip. */
  async claim(now: number, except: readonly number[] = []): Promise<Job | undefined> {
    const due = this.firstInLane(except).select('id').where('due_at', '<=', now);
    const next = due.orderBy('due_at').orderBy('id').limit(1);
    const row = await this.store
      .updateTable('jobs')
      .set((job) => ({ state: 'running', attempts: job('attempts', '+', 1) }))
      .where('id', '=', next)
      .returningAll()
      .executeTakeFirst();
    return row && jobOf(row);
  }

  /** When `claim` will next find a job, unless one is added or ends first. */
  async nextDue(except: readonly number[] = []): Promise<number | undefined> {
    return (await this.firstInLane(except).select('due_at').orderBy('due_at').limit(1).executeTakeFirst())?.due_at;
  }

  /** The lane's latest job, if it has had one. */
  async latest(lane: string): Promise<(Job & { readonly state: string }) | undefined> {
    const query = this.store.selectFrom('jobs').selectAll().where('lane', '=', lane);
    const row = await query.orderBy('id', 'desc').limit(1).executeTakeFirst();
    return row && { ...jobOf(row), state: row.state };
  }

  countUnfinished(): Promise<JobCount[]> {
    return this.store
      .selectFrom('jobs')
      .select(({ fn }) => ['state', fn.countAll<number>().as('count'), fn.min('created_at').as('since')])
      .where('state', 'in', UNFINISHED)
      .groupBy('state')
      .execute();
  }

  async saveCheckpoint(id: number, checkpoint: unknown): Promise<void> {
    await this.update(id)
      .set({ checkpoint: JSON.stringify(checkpoint) })
      .execute();
  }

  /** `attempts` corrects the count, for an attempt that should not be held against the job. */
  async postpone(id: number, dueAt: number, attempts?: number): Promise<void> {
    await this.update(id).set({ state: 'queued', due_at: dueAt, attempts }).execute();
  }

  async finish(id: number, state: 'done' | 'failed'): Promise<void> {
    await this.update(id).set({ state }).execute();
  }

  /** For start-up: whatever is marked as running was interrupted. Returns their ids. */
  async requeueRunning(): Promise<number[]> {
    const running = this.store.updateTable('jobs').where('state', '=', 'running');
    return (await running.set({ state: 'queued' }).returning('id').execute()).map(({ id }) => id);
  }

  private update(id: number) {
    return this.store.updateTable('jobs').where('id', '=', id);
  }

  private firstInLane(except: readonly number[]) {
    const oldestUnfinished = this.store
      .selectFrom('jobs')
      .select(({ fn }) => fn.min('id').as('id'))
      .where('state', 'in', UNFINISHED)
      .groupBy('lane');
    return this.store
      .selectFrom('jobs')
      .where('state', '=', 'queued')
      .where('id', 'in', oldestUnfinished)
      .where((job) => job.or([job('repository_id', 'is', null), job('repository_id', 'not in', except)]));
  }
}
