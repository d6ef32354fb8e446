import { type Migration, sql } from 'kysely';

const STATEMENTS = `
  create table merged_runs (
    id text primary key, parent text, facts text not null, first_at integer not null, last_at integer not null,
    lineage text, reader text, reading text);
  create index merged_runs_by_parent on merged_runs (parent) where parent is not null;
  create index merged_runs_by_first on merged_runs (lineage, first_at) where lineage is not null;
  create index merged_runs_by_last on merged_runs (lineage, last_at) where lineage is not null;
  create index merged_runs_by_reader on merged_runs (reader, last_at) where reader is not null;
  create table lineage_flows (lineage text not null, flow text not null, primary key (lineage, flow)) without rowid;
  create index lineage_flows_by_flow on lineage_flows (flow);

  create table dbt_artifacts (
    kind text not null, project text not null, generated_at integer not null, content text not null,
    primary key (kind, project));
  create table dbt_relations (
    node text primary key, dialect text not null, relation text not null, at integer not null) without rowid;
  create table dbt_measures (node text not null, id text not null, content text not null, primary key (node, id))`;

export const ingest: Migration = {
  async up(db) {
    for (const statement of STATEMENTS.split(';')) await sql.raw(statement).execute(db);
  },
};
