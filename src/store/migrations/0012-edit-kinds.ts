import { gunzipSync, gzipSync } from 'node:zlib';
import { type Kysely, type Migration, sql } from 'kysely';

interface StoredEdit {
  column?: string;
  summary: string;
}

// The summaries as they were stored. Later wordings must not change these.
const ROWS = {
  join: ['new join', 'join removed', 'join changed'],
  table: ['reads another table', 'no longer reads a table', 'reads a different table'],
  filter: ['new filter', 'filter removed', 'filter changed'],
  grouping: ['now grouped', 'no longer grouped', 'grouping changed'],
  distinct: ['now distinct', 'no longer distinct', 'distinct keys changed'],
  limit: ['new limit', 'limit removed', 'limit changed'],
  'set operation': ['new set operation', 'set operation removed', 'set operation changed'],
  value: [
    'a new column decides the rows',
    'a column no longer decides the rows',
    'a column that decides the rows changed',
  ],
};

const KINDS = Object.entries({
  'column-redefined': /^redefined( in incremental runs)?$/,
  'column-added': /^added$/,
  'column-removed': /^removed$/,
  'column-unselected': /^no longer selected$/,
  'column-renamed': /^renamed (from (?<from>.*)|to (?<to>.*))$/s,
  'source-repointed': /^source (?<source>.*) points to another table$/s,
  'grants-added': /^now grants (?<grants>.*)$/s,
  'grants-removed': /^no longer grants (?<grants>.*)$/s,
  'grants-not-copied': /^no longer copies its grants$/,
  'grants-managed': /^now revokes the grants that it does not list$/,
  created: /^created$/,
  deleted: /^deleted$/,
  disabled: /^disabled$/,
  hooks: /^hooks changed$/,
  'build-macro': /^a macro that builds it changed$/,
  'seed-contents': /^contents changed$/,
  setting: /^`?(?<name>.+?)(` | changed from )(?<from>.*?) (→|to(?!.* → )) (?<to>.*)$/s,
});

function kindOf({ column, summary }: StoredEdit): object {
  const stem = summary.replace(/ in incremental runs$/, '');
  const runs = stem !== summary && { incrementalOnly: true };
  for (const [step, summaries] of Object.entries(ROWS)) {
    const change = ['added', 'removed', 'changed'][summaries.indexOf(stem)];
    if (change) return { kind: 'rows', step, change, ...runs };
  }
  for (const [kind, pattern] of KINDS) {
    const match = pattern.exec(summary);
    if (!match) continue;
    const { from = column, to = column, grants, name, source } = match.groups ?? {};
    if (kind === 'column-renamed' || kind === 'setting') return { kind, name, from, to };
    return { kind, source, grants: grants?.split(', '), ...runs };
  }
  return { kind: 'other' };
}

function addKinds(edits: readonly (StoredEdit | undefined)[]): void {
  for (const edit of edits) if (edit && !('kind' in edit)) Object.assign(edit, kindOf(edit));
}

/** In pages, as a table may not fit in memory. */
async function rewrite<T>(db: Kysely<unknown>, table: string, column: string, change: (value: T) => T): Promise<void> {
  for (let last = -1; ;) {
    const { rows } = await sql<{ row: number; value: T }>`
      select rowid as row, ${sql.id(column)} as value from ${sql.id(table)}
      where rowid > ${last} order by rowid limit 50`.execute(db);
    if (rows.length === 0) return;
    for (const { row, value } of rows) {
      await sql`update ${sql.id(table)} set ${sql.id(column)} = ${change(value)} where rowid = ${row}`.execute(db);
      last = row;
    }
  }
}

export const editKinds: Migration = {
  async up(db: Kysely<unknown>) {
    await rewrite<string>(db, 'history_changes', 'details', (details) => {
      const change = JSON.parse(details) as { job?: { edits?: StoredEdit[] }; columns?: { edit?: StoredEdit }[] };
      addKinds([...(change.job?.edits ?? []), ...(change.columns ?? []).map(({ edit }) => edit)]);
      return JSON.stringify(change);
    });
    await rewrite<Buffer>(db, 'pull_reports', 'body', (body) => {
      const report = JSON.parse(gunzipSync(body).toString()) as { impact?: { models: { edits: StoredEdit[] }[] } };
      addKinds(report.impact?.models.flatMap(({ edits }) => edits) ?? []);
      return gzipSync(JSON.stringify(report));
    });
  },
};
