import { type Migration, sql } from 'kysely';

export const predictions: Migration = {
  async up(db) {
    await sql`create table predictions (
      repository_id integer not null, number integer not null, details text not null, merged_at integer,
      primary key (repository_id, number))`.execute(db);
  },
};
