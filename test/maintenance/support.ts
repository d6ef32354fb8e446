import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { afterEach } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { openWorkspace, type Workspace } from '../../src/project/workspace.js';
import { folder } from '../support/repository.js';

export const FORMATS = fileURLToPath(new URL('../../fixtures/formats', import.meta.url));
/** The moment at which every fixture was written. */
export const NOW = Date.parse('2026-03-10T09:00Z');

export const databaseIn = (dataDir: string) => path.join(dataDir, 'callisto.sqlite');

/** A data folder as the release with that format left it. */
export const dataOfFormat = (format = '0008-pulls') =>
  folder({ 'callisto.sqlite': gunzipSync(fs.readFileSync(path.join(FORMATS, `${format}.sqlite.gz`))) });

export function withSqlite<T>(file: string, use: (sqlite: Sqlite.Database) => T): T {
  const sqlite = new Sqlite(file);
  try {
    return use(sqlite);
  } finally {
    sqlite.close();
  }
}

export const valuesOf = (file: string, query: string) => withSqlite(file, (db) => db.prepare(query).pluck().all());

/** Every row of every table of ours. */
export function rowsOf(file: string): Record<string, object[]> {
  const tables = valuesOf(
    file,
    "select name from sqlite_master where type = 'table' and name not like 'kysely%' and name not like 'sqlite%'",
  );
  return withSqlite(file, (db) =>
    Object.fromEntries(tables.map((table) => [table, db.prepare(`select * from ${table}`).all()])),
  );
}

/** Every row, with the JSON that holds edits parsed, as an upgrade adds fields to it. */
export function contentsOf(file: string) {
  const rows = rowsOf(file);
  return {
    ...rows,
    history_changes: rows.history_changes.map((row) => ({ ...row, details: JSON.parse(row.details) })),
    pull_reports: rows.pull_reports.map((row) => ({ ...row, body: JSON.parse(gunzipSync(row.body).toString()) })),
  };
}

const workspaces: Workspace[] = [];
const children: ChildProcess[] = [];
afterEach(async () => {
  for (const child of children.splice(0)) child.kill('SIGKILL');
  await Promise.all(workspaces.splice(0).map((workspace) => workspace.close()));
});

/** Closed when the test ends. */
export async function workspaceIn(dataDir = folder()) {
  const workspace = await openWorkspace({ dataDir });
  workspaces.push(workspace);
  return workspace;
}

const built = (file: string) => new URL(`../../dist/${file}`, import.meta.url);

/** Runs `script` in another process, which has the built `store` and `data` modules and `dataDir`. */
export function elsewhere(dataDir: string, script: string) {
  const prelude = `
    import * as store from '${built('store/index.js')}';
    import * as data from '${built('maintenance/index.js')}';
    const dataDir = process.argv[1];`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', prelude + script, dataDir]);
  children.push(child);
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const ended = once(child, 'close').then(([status]) => ({ status, stderr }));
  return {
    ended,
    hasEnded: () => child.exitCode !== null,
    /** Its first output. */
    ready: Promise.race([once(child.stdout, 'data').then(String), ended.then(() => stderr)]),
    kill: () => (child.kill('SIGKILL'), ended),
  };
}

export const loadEvent = (run: number | string) => ({
  eventType: 'COMPLETE',
  eventTime: new Date(NOW).toISOString(),
  run: { runId: `run-${run}` },
  job: { namespace: 'nightly', name: 'load' },
  outputs: [{ namespace: 's3://lake', name: 'orders' }],
});

export const eventFile = (count: number) => {
  const lines = Array.from({ length: count }, (_, run) => JSON.stringify(loadEvent(run)));
  return path.join(folder({ 'events.jsonl': lines.join('\n') }), 'events.jsonl');
};
