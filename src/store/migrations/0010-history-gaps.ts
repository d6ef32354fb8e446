import { type Migration, sql } from 'kysely';

export const historyGaps: Migration = {
  async up(db) {
    await sql`
      create table history_gaps (
        history integer not null, cause text not null, sha text, since integer not null, until integer not null,
        primary key (history, cause)) without rowid`.execute(db);
    // Until now a pause or an outage was stored like any other gap, sometimes leaving only a version marked unknown.
    // A span's `until` is the commit after it, which was compared with it.
    await sql`
      insert into history_gaps (history, cause, since, until)
      select history, 'upgrade', min(since), max(until) from (
        select history, since, until from history_spans where state in (
          select id from history_states
          where instr(body, '"code":"abandoned"') or instr(body, '"code":"missing-package"'))
        union all
        select history, position, position from history_changes where details ->> '$.job.unknown')
      group by history`.execute(db);
  },
};
