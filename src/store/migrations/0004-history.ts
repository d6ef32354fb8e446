import { type Migration, sql } from 'kysely';

const STATEMENTS = `
  create table histories (
    id integer primary key autoincrement, key text not null unique, origin text, basis text not null,
    shallow integer not null);
  create table history_commits (
    history integer not null, position integer not null, sha text not null, time integer not null,
    details text not null, progress text not null, primary key (history, position)) without rowid;
  create index history_commits_by_progress on history_commits (history, progress, position);
  create index history_commits_by_time on history_commits (history, time);
  create table history_changes (
    history integer not null, asset text not null, position integer not null, details text not null,
    primary key (history, asset, position));
  create index history_changes_by_position on history_changes (history, position);

  create table history_states (
    id integer primary key, history integer not null, digest text not null, body text not null, unique (history, digest));
  create table history_keys (
    history integer not null, key text not null, state integer not null, primary key (history, key, state)) without rowid;
  create table history_spans (
    history integer not null, subject text not null, since integer not null, until integer not null,
    state integer not null, primary key (history, subject, since)) without rowid;
  create index history_spans_by_state on history_spans (state, since, until)`;

export const history: Migration = {
  async up(db) {
    for (const statement of STATEMENTS.split(';')) await sql.raw(statement).execute(db);
  },
};
