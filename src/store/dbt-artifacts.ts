import { sql } from 'kysely';
import { type NodeMeasure, type NodeRelation, type Sighting, warehouseOf } from '../runtime/index.js';
import type { Store } from './database.js';
import { inChunks, listOf } from './statements.js';

/** What is kept of dbt's artifacts. */
export class DbtArtifacts {
  constructor(private readonly store: Store) {}

  /** Keeps plain JSON, unless the project has a later one of that kind. */
  async keep(kind: string, project: string, generatedAt: number, value: unknown): Promise<void> {
    const given = { generated_at: generatedAt, content: JSON.stringify(value) };
    await this.store
      .insertInto('dbt_artifacts')
      .values({ kind, project, ...given })
      .onConflict((conflict) => conflict.doUpdateSet(given).where('generated_at', '<=', generatedAt))
      .execute();
  }

  /** One for each project, or for each of `projects`, oldest first. */
  async kept<T>(kind: string, since: number, projects?: readonly string[]): Promise<T[]> {
    const rows = await this.store
      .selectFrom('dbt_artifacts')
      .select('content')
      .where('kind', '=', kind)
      .where('generated_at', '>=', since)
      .$if(projects !== undefined, (query) => query.where('project', 'in', listOf(projects ?? [])))
      .orderBy('generated_at')
      .execute();
    return rows.map(({ content }) => JSON.parse(content) as T);
  }

  async relations(nodes: readonly string[]): Promise<Map<string, NodeRelation>> {
    const rows = await this.store.selectFrom('dbt_relations').selectAll().where('node', 'in', listOf(nodes)).execute();
    return new Map(rows.map((row) => [row.node, { ...row, dialect: warehouseOf(row.dialect) }]));
  }

  async measures(nodes: readonly string[]): Promise<NodeMeasure[]> {
    const rows = await this.store
      .selectFrom('dbt_measures')
      .select('content')
      .where('node', 'in', listOf(nodes))
      .execute();
    return rows.map(({ content }) => JSON.parse(content) as NodeMeasure);
  }

  async save(relations: readonly NodeRelation[], measures: readonly NodeMeasure[]): Promise<void> {
    await inChunks(
      relations.map((relation) => ({ ...relation, dialect: relation.dialect ?? '' })),
      (chunk) => this.store.replaceInto('dbt_relations').values(chunk),
    );
    await inChunks(
      measures.map((measure) => ({ node: measure.node, id: measure.id, content: JSON.stringify(measure) })),
      (chunk) => this.store.replaceInto('dbt_measures').values(chunk),
    );
  }

  /** Takes back sightings that were filed under the wrong dataset, and that dataset if nothing else knows it. */
  async retract(sightings: readonly Sighting[]): Promise<void> {
    for (const { dataset, at, origin } of sightings) {
      await this.store
        .deleteFrom('sightings')
        .where((where) => where.and({ dataset: dataset.key, at, origin }))
        .execute();
    }
    await this.store
      .deleteFrom('datasets')
      .where('key', 'in', listOf(sightings.map(({ dataset }) => dataset.key)))
      .where(
        sql<boolean>`not exists (
          select 1 from sightings where dataset = key union all select 1 from runs where dataset = key union all
          select 1 from uses where dataset = key union all select 1 from flows where from_key = key or to_key = key)`,
      )
      .execute();
  }
}
