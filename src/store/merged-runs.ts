import { createHash } from 'node:crypto';
import { sql } from 'kysely';
import { DAY } from '../runtime/durations.js';
import type { Flow, MergedRun, Use } from '../runtime/index.js';
import type { Store } from './database.js';
import { recordObservations } from './record.js';
import { inChunks } from './statements.js';
import { dayOf } from './tables/observations.js';

type Reading = NonNullable<MergedRun['reading']>;

interface Lineage {
  /** Each as JSON. */
  readonly flows: ReadonlySet<string>;
  first: number;
  last: number;
}

const flowAt = (flow: string, at: number): Flow => ({ ...(JSON.parse(flow) as Flow), at });

/**
 * Runs that are merged from events, and the observations that follow from them. Saving a run again takes back the flows
 * and uses that it no longer supports, so what is stored depends only on the final facts. Use it in a transaction.
 */
export class MergedRuns<Facts> {
  constructor(private readonly store: Store) {}

  async get(ids: readonly string[]): Promise<Facts[]> {
    return this.factsWhere('id', ids);
  }

  async childrenOf(id: string): Promise<Facts[]> {
    return this.factsWhere('parent', [id]);
  }

  /** Those of `ids` that are some run's parent. */
  async withChildren(ids: readonly string[]): Promise<string[]> {
    const rows = await this.store
      .selectFrom('merged_runs as run')
      .select('id')
      .where('id', 'in', ids)
      .where(sql<boolean>`exists (select 1 from merged_runs where parent = run.id)`)
      .execute();
    return rows.map(({ id }) => id);
  }

  async save(runs: readonly MergedRun<Facts>[]): Promise<void> {
    const ids = runs.map(({ id }) => id);
    const before = await this.store
      .selectFrom('merged_runs')
      .select(['id', 'lineage', 'reader', 'reading', 'last_at'])
      .where('id', 'in', ids)
      .execute();

    const lineages = new Map<string, Lineage>();
    const flowsNow = new Map<string, ReadonlySet<string>>();
    const rows = runs.map(({ id, parent, facts, first, last, flows, reading }) => {
      const texts = new Set(flows.map((flow) => JSON.stringify(flow)).sort());
      const digest = createHash('sha256')
        .update([...texts].join())
        .digest('base64url')
        .slice(0, 22);
      const known = lineages.get(digest) ?? { first, last };
      if (texts.size > 0)
        lineages.set(digest, { flows: texts, first: Math.min(first, known.first), last: Math.max(last, known.last) });
      flowsNow.set(id, texts);
      return {
        id,
        parent,
        facts: JSON.stringify(facts),
        first_at: first,
        last_at: last,
        lineage: texts.size > 0 ? digest : null,
        reader: reading?.reader.id ?? null,
        reading: reading ? JSON.stringify(reading) : null,
      };
    });
    await inChunks(rows, (chunk) => this.store.replaceInto('merged_runs').values(chunk));
    const links = [...lineages].flatMap(([lineage, { flows }]) => [...flows].map((flow) => ({ lineage, flow })));
    await inChunks(links, (chunk) => this.store.insertInto('lineage_flows').orIgnore().values(chunk));
    await recordObservations(this.store, {
      runs: runs.flatMap((run) => run.runs),
      sightings: runs.flatMap((run) => run.sightings),
      flows: [...lineages.values()].flatMap(({ flows, first, last }) =>
        [...flows].flatMap((flow) => [flowAt(flow, first), flowAt(flow, last)]),
      ),
    });

    const lineageNow = new Map(rows.map(({ id, lineage }) => [id, lineage]));
    await this.retractFlows(
      before.flatMap(({ id, lineage }) =>
        lineage !== null && lineage !== lineageNow.get(id) ? [{ lineage, kept: flowsNow.get(id) }] : [],
      ),
    );
    await this.recountUses([...before, ...rows]);
  }

  private async factsWhere(column: 'id' | 'parent', values: readonly string[]): Promise<Facts[]> {
    const rows = await this.store.selectFrom('merged_runs').select('facts').where(column, 'in', values).execute();
    return rows.map(({ facts }) => JSON.parse(facts) as Facts);
  }

  private async retractFlows(left: readonly { lineage: string; kept?: ReadonlySet<string> }[]): Promise<void> {
    const doubted = new Set<string>();
    for (const { lineage, kept } of left) {
      const rows = await this.store.selectFrom('lineage_flows').select('flow').where('lineage', '=', lineage).execute();
      for (const { flow } of rows) if (!kept?.has(flow)) doubted.add(flow);
    }
    for (const lineage of new Set(left.map((each) => each.lineage))) {
      await this.store
        .deleteFrom('lineage_flows')
        .where('lineage', '=', lineage)
        .where(sql<boolean>`not exists (select 1 from merged_runs where lineage = ${lineage})`)
        .execute();
    }
    for (const flow of doubted) await this.redateFlow(flow);
  }

  /** Dates a flow by the runs that still have it, or removes it. */
  private async redateFlow(flow: string): Promise<void> {
    const { from, fromColumn = '', to, toColumn = '', job, evidence } = flowAt(flow, 0);
    const key = { from_key: from, from_column: fromColumn, to_key: to, to_column: toColumn, job, evidence };
    await this.store
      .deleteFrom('flows')
      .where((where) => where.and(key))
      .execute();
    const spans = await this.store
      .selectFrom('lineage_flows')
      .select([
        sql<number>`(select min(first_at) from merged_runs where lineage = lineage_flows.lineage)`.as('first'),
        sql<number>`(select max(last_at) from merged_runs where lineage = lineage_flows.lineage)`.as('last'),
      ])
      .where('flow', '=', flow)
      .execute();
    const flows = spans.flatMap(({ first, last }) => [flowAt(flow, first), flowAt(flow, last)]);
    await recordObservations(this.store, { flows });
  }

  /** Counts afresh each day on which one of these runs reads, or did. */
  private async recountUses(rows: readonly { reading: string | null; last_at: number }[]): Promise<void> {
    const days = new Map<string, Set<number>>();
    for (const { reading, last_at } of rows) {
      if (reading === null) continue;
      const { reader, columns } = JSON.parse(reading) as Reading;
      days.set(reader.id, (days.get(reader.id) ?? new Set<number>()).add(dayOf(last_at)));
      await this.store
        .deleteFrom('uses')
        .where('dataset', 'in', [...new Set(columns.map(({ dataset }) => dataset))])
        .where((where) => where.and({ day: dayOf(last_at), reader: reader.id }))
        .execute();
    }
    for (const [reader, touched] of days) {
      await this.store.deleteFrom('readers').where('id', '=', reader).execute();
      // Its latest run says what it is called.
      const { latest } = await this.store
        .selectFrom('merged_runs')
        .select(sql<number | null>`max(last_at)`.as('latest'))
        .where('reader', '=', reader)
        .executeTakeFirstOrThrow();
      if (latest === null) continue;
      for (const day of touched.add(dayOf(latest)))
        await recordObservations(this.store, { uses: await this.usesOn(reader, day) });
    }
  }

  private async usesOn(id: string, day: number): Promise<Use[]> {
    const groups = await this.store
      .selectFrom('merged_runs')
      .select([sql<string>`reading`.as('text'), sql<number>`count(*)`.as('runs'), sql<number>`max(last_at)`.as('last')])
      .where('reader', '=', id)
      .where((where) => where.between('last_at', day * DAY, (day + 1) * DAY - 1))
      .groupBy('reading')
      .execute();
    // The store keeps the highest count that it is given, so running totals will do.
    const totals = new Map<string, number>();
    return groups.flatMap(({ text, runs, last }) => {
      const { reader, columns, count } = JSON.parse(text) as Reading;
      return columns.map((column) => {
        const key = JSON.stringify(column);
        const total = (totals.get(key) ?? 0) + runs * count;
        totals.set(key, total);
        return { ...column, reader, count: total, lastUsed: last };
      });
    });
  }
}
