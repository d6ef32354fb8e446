import type { Store } from './database.js';

export interface NewJob {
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

export interface JobCount {
  readonly state: string;
  readonly count: number;
  /** When the oldest of them was made. */
  readonly since: number;
}

const UNFINISHED = ['queued', 'running'] as const;

/** The jobs table. Times are milliseconds since the epoch. */
export class Jobs {
  constructor(private readonly store: Store) {}

  /** Supersedes the lane's jobs that never started. One that did may have something to finish. */
  add({ delivery, lane, payload }: NewJob, now: number): Promise<void> {
    return this.store.transaction().execute(async (transaction) => {
      const row = { delivery, lane, payload: JSON.stringify(payload), attempts: 0, created_at: now, due_at: now };
      const added = await transaction
        .insertInto('jobs')
        .values({ ...row, state: 'queued' })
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
        const heirs = transaction.updateTable('jobs').where((where) => where.and({ lane, state: 'queued' }));
        await heirs.set({ checkpoint }).execute();
      });
    }
  }

  /** Marks the job that has been due longest as running, and returns it. */
  async claim(now: number): Promise<Job | undefined> {
    const next = this.firstInLane().select('id').where('due_at', '<=', now).orderBy('due_at').orderBy('id').limit(1);
    const row = await this.store
      .updateTable('jobs')
      .set((job) => ({ state: 'running', attempts: job('attempts', '+', 1) }))
      .where('id', '=', next)
      .returningAll()
      .executeTakeFirst();
    if (row === undefined) return undefined;
    const { id, delivery, lane, attempts: attempt, created_at: createdAt } = row;
    return {
      id,
      delivery,
      lane,
      attempt,
      createdAt,
      payload: JSON.parse(row.payload),
      checkpoint: JSON.parse(row.checkpoint ?? 'null'),
    };
  }

  /** When `claim` will next find a job, unless one is added or ends first. */
  async nextDue(): Promise<number | undefined> {
    return (await this.firstInLane().select('due_at').orderBy('due_at').limit(1).executeTakeFirst())?.due_at;
  }

  /** The payload of the lane's latest job, if it ever had one. */
  async lastPayload(lane: string): Promise<unknown> {
    const query = this.store.selectFrom('jobs').select('payload').where('lane', '=', lane).orderBy('id', 'desc');
    const row = await query.limit(1).executeTakeFirst();
    return row && JSON.parse(row.payload);
  }

  /** The lane's latest job, if it has had one. */
  async latest(lane: string): Promise<{ readonly createdAt: number; readonly state: string } | undefined> {
    const query = this.store.selectFrom('jobs').select(['created_at as createdAt', 'state']).where('lane', '=', lane);
    return query.orderBy('id', 'desc').limit(1).executeTakeFirst();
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

  private firstInLane() {
    const oldestUnfinished = this.store
      .selectFrom('jobs')
      .select(({ fn }) => fn.min('id').as('id'))
      .where('state', 'in', UNFINISHED)
      .groupBy('lane');
    return this.store.selectFrom('jobs').where('state', '=', 'queued').where('id', 'in', oldestUnfinished);
  }
}
