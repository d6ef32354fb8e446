import { sql } from 'kysely';
import type { Flow, Observations, Run, Sighting, Use } from '../runtime/index.js';
import type { Store } from './database.js';
import { inChunks } from './statements.js';
import { dayOf } from './tables/observations.js';

const greater = (column: string) => sql<number>`max(${sql.ref(column)}, ${sql.ref(`excluded.${column}`)})`;
const given = (column: string) => sql<number | null>`coalesce(${sql.ref(`excluded.${column}`)}, ${sql.ref(column)})`;
/** The value from whichever row has the later `time`, so that the order of recording does not matter. */
const newer = (column: string, time: string) =>
  sql<string>`iif((${sql.ref(`excluded.${time}`)}, ${sql.ref(`excluded.${column}`)}) > (${sql.ref(time)}, ${sql.ref(column)}), ${sql.ref(`excluded.${column}`)}, ${sql.ref(column)})`;

async function recordRuns(db: Store, runs: readonly Run[]): Promise<void> {
  for (const origin of new Set(runs.map((run) => run.origin))) {
    const ids = runs.filter((run) => run.origin === origin).map(({ externalId }) => externalId);
    await inChunks(ids, (chunk) =>
      db.deleteFrom('runs').where('origin', '=', origin).where('external_id', 'in', chunk),
    );
  }
  const rows = runs.map(({ origin, externalId, dataset, node, job, startedAt, statementKey, commit, ...details }) => ({
    origin,
    external_id: externalId,
    dataset: dataset ?? '',
    node,
    job_namespace: job.namespace,
    job_name: job.name,
    started_at: startedAt,
    statement_key: statementKey,
    commit_sha: commit,
    details: JSON.stringify(details),
  }));
  await inChunks(rows, (chunk) => db.replaceInto('runs').values(chunk));
}

async function schemaIds(db: Store, sightings: readonly Sighting[]): Promise<Map<string, number>> {
  const ids = new Map<string, number>();
  for (const columns of new Set(sightings.flatMap((each) => (each.columns ? [JSON.stringify(each.columns)] : [])))) {
    const insert = db
      .insertInto('schemas')
      .values({ columns })
      .onConflict((conflict) => conflict.doUpdateSet({ columns }));
    ids.set(columns, (await insert.returning('id').executeTakeFirstOrThrow()).id);
  }
  return ids;
}

async function recordSightings(db: Store, sightings: readonly Sighting[]): Promise<void> {
  const datasets = sightings.map(({ dataset, at, owners, columns }) => ({
    ...dataset,
    owners: JSON.stringify(owners ?? []),
    owners_at: owners ? at : 0,
    has_schema: Number(columns !== undefined),
    last_seen: at,
  }));
  await inChunks(datasets, (chunk) =>
    db
      .insertInto('datasets')
      .values(chunk)
      .onConflict((conflict) =>
        conflict.doUpdateSet({
          namespace: newer('namespace', 'last_seen'),
          name: newer('name', 'last_seen'),
          owners: newer('owners', 'owners_at'),
          owners_at: greater('owners_at'),
          has_schema: greater('has_schema'),
          last_seen: greater('last_seen'),
        }),
      ),
  );

  const aliases = sightings.flatMap(({ dataset: { key }, aliases = [] }) =>
    aliases.flatMap((alias) => [
      { key, alias },
      { key: alias, alias: key },
    ]),
  );
  await inChunks(aliases, (chunk) => db.replaceInto('dataset_aliases').values(chunk));

  const ids = await schemaIds(db, sightings);
  const rows = sightings
    .filter(({ columns, rows, bytes, loadedAt }) => (columns ?? rows ?? bytes ?? loadedAt) !== undefined)
    .map(({ dataset, at, origin, columns, rows, bytes, loadedAt }) => ({
      dataset: dataset.key,
      at,
      origin,
      schema_id: columns && ids.get(JSON.stringify(columns)),
      row_count: rows,
      bytes,
      loaded_at: loadedAt,
    }));
  const merged = {
    schema_id: given('schema_id'),
    row_count: given('row_count'),
    bytes: given('bytes'),
    loaded_at: given('loaded_at'),
  };
  await inChunks(rows, (chunk) =>
    db
      .insertInto('sightings')
      .values(chunk)
      .onConflict((conflict) => conflict.doUpdateSet(merged)),
  );
}

async function recordFlows(db: Store, flows: readonly Flow[]): Promise<void> {
  const rows = flows.map(({ from, fromColumn = '', to, toColumn = '', job, evidence, at, defined }) => ({
    from_key: from,
    from_column: fromColumn,
    to_key: to,
    to_column: toColumn,
    job,
    evidence,
    first_seen: at,
    last_seen: at,
    defined: Number(defined === true),
  }));
  const widened = {
    first_seen: sql<number>`min(first_seen, excluded.first_seen)`,
    last_seen: greater('last_seen'),
    ended_at: sql<number | null>`iif(excluded.last_seen >= ended_at, null, ended_at)`,
  };
  await inChunks(rows, (chunk) =>
    db
      .insertInto('flows')
      .values(chunk)
      .onConflict((conflict) => conflict.doUpdateSet(widened)),
  );
}

async function endDefinitions(db: Store, since: number): Promise<void> {
  await db
    .updateTable('flows')
    .set({ ended_at: since })
    .where('defined', '=', 1)
    .where('last_seen', '<', since)
    .where('ended_at', 'is', null)
    .execute();
}

async function recordUses(db: Store, uses: readonly Use[]): Promise<void> {
  const readers = uses.map(({ reader, lastUsed }) => ({
    id: reader.id,
    details: JSON.stringify(reader),
    last_seen: lastUsed,
  }));
  const latest = { details: newer('details', 'last_seen'), last_seen: greater('last_seen') };
  await inChunks(readers, (chunk) =>
    db
      .insertInto('readers')
      .values(chunk)
      .onConflict((conflict) => conflict.doUpdateSet(latest)),
  );

  const rows = uses.map(({ reader, dataset, column = '', count, lastUsed }) => ({
    dataset,
    day: dayOf(lastUsed),
    reader: reader.id,
    column_name: column,
    count,
    last_used: lastUsed,
  }));
  const fuller = { count: greater('count'), last_used: greater('last_used') };
  await inChunks(rows, (chunk) =>
    db
      .insertInto('uses')
      .values(chunk)
      .onConflict((conflict) => conflict.doUpdateSet(fuller)),
  );
}

/** All or nothing. Given a transaction, it becomes part of that. */
export async function recordObservations(store: Store, observations: Observations): Promise<void> {
  if (!store.isTransaction)
    return store.transaction().execute((transaction) => recordObservations(transaction, observations));
  await recordRuns(store, observations.runs ?? []);
  await recordSightings(store, observations.sightings ?? []);
  await recordFlows(store, observations.flows ?? []);
  if (observations.definitionsSince !== undefined) await endDefinitions(store, observations.definitionsSince);
  await recordUses(store, observations.uses ?? []);
}
