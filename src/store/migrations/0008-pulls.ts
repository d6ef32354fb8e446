import { type Migration, sql } from 'kysely';

const STATEMENTS = `
  create table repositories (id integer primary key, name text not null, url text);
  create table pulls (
    repository_id integer not null, number integer not null, details text not null, updated_at integer not null,
    actuals text, primary key (repository_id, number));
  create table pull_reports (
    position integer primary key autoincrement, repository_id integer not null, number integer not null,
    id text not null, summary text not null, body blob not null, unique (repository_id, number, id))`;

export const pulls: Migration = {
  async up(db) {
    for (const statement of STATEMENTS.split(';')) await sql.raw(statement).execute(db);
  },
};
