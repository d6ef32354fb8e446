import { type Migration, sql } from 'kysely';

export const jobKinds: Migration = {
  async up(db) {
    await sql`alter table jobs add column kind text not null default ''`.execute(db);
    await sql`alter table jobs add column repository_id integer`.execute(db);
    // Finished jobs get a kind too, since a re-run copies the last job of its lane.
    await sql`
      update jobs set repository_id = payload ->> '$.repositoryId', kind = case
        when payload -> '$.slack' is not null then 'slack-question'
        when payload -> '$.question' is not null then 'github-question'
        when payload -> '$.index' is not null then 'index'
        when payload -> '$.rerun' is not null then 'rerun'
        when payload -> '$.details' is not null then 'details'
        else 'review' end`.execute(db);
  },
};
