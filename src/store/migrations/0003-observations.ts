import { type Migration, sql } from 'kysely';

/** In keys, an empty text stands for "none", as SQLite lets nulls repeat. */
const STATEMENTS = `
  create table runs (
    origin text not null, external_id text not null, dataset text not null, node text, job_namespace text not null,
    job_name text not null, started_at integer not null, statement_key text, commit_sha text, details text not null,
    primary key (origin, external_id, dataset));
  create index runs_by_dataset on runs (dataset, started_at);
  create index runs_by_node on runs (node, started_at) where node is not null;
  create index runs_by_job on runs (job_namespace, job_name, started_at);
  create index runs_by_statement on runs (statement_key, started_at) where statement_key is not null;
  create index runs_by_commit on runs (commit_sha, started_at) where commit_sha is not null;

  create table datasets (
    key text primary key, namespace text not null, name text not null, owners text not null, owners_at integer not null,
    has_schema integer not null, last_seen integer not null) without rowid;
  create table dataset_aliases (key text not null, alias text not null, primary key (key, alias)) without rowid;
  create table schemas (id integer primary key, columns text not null unique);
  create table sightings (
    dataset text not null, at integer not null, origin text not null, schema_id integer, row_count real, bytes real,
    loaded_at integer, primary key (dataset, at, origin)) without rowid;

  create table flows (
    from_key text not null, from_column text not null, to_key text not null, to_column text not null, job text not null,
    evidence text not null, first_seen integer not null, last_seen integer not null,
    defined integer not null default 0, ended_at integer,
    primary key (from_key, from_column, to_key, to_column, job, evidence)) without rowid;
  create index flows_by_target on flows (to_key, job, last_seen);

  create table readers (id text primary key, details text not null, last_seen integer not null) without rowid;
  create table uses (
    dataset text not null, day integer not null, reader text not null, column_name text not null,
    count integer not null, last_used integer not null, primary key (dataset, day, reader, column_name)) without rowid;
  create index uses_by_reader on uses (reader, day);

  create table feeds (feed text primary key, watermark integer, succeeded_at integer, problem text) without rowid`;

export const observations: Migration = {
  async up(db) {
    for (const statement of STATEMENTS.split(';')) await sql.raw(statement).execute(db);
  },
};
