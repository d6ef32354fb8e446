import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from '@jest/globals';
import { sql } from 'kysely';
import { ingestEvents } from '../../src/ingest/index.js';
import { isDiskFull, storageTrouble } from '../../src/store/index.js';
import { callistoJson, MAIN } from '../support/cli.js';
import { folder } from '../support/repository.js';
import { SHOP } from '../support/shop.js';
import { databaseIn, dataOfFormat, eventFile, loadEvent, rowsOf, valuesOf, workspaceIn } from './support.js';

/** The system refuses to grow any of its files past the limit, as it would on a full disk. */
function withRoomFor(kilobytes: number, ...args: string[]) {
  const script = `ulimit -f ${kilobytes}; exec "$@"`;
  return spawnSync('bash', ['-c', script, 'bash', process.execPath, MAIN, ...args], { encoding: 'utf8' });
}

const FULL = { status: 2, stderr: expect.stringMatching(/^error: .*disk is full.*\n$/) };

test('a write that does not fit is named and undone, and succeeds once there is room', async () => {
  const { dataDir, store } = await workspaceIn(dataOfFormat());
  const before = rowsOf(databaseIn(dataDir));
  const events = Array.from({ length: 200 }, (_, run) => loadEvent(run));
  await sql`pragma max_page_count = 1`.execute(store);
  const error = await ingestEvents(store, events).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'SQLITE_FULL' });
  expect(storageTrouble(new Error('While storing', { cause: error }))).toContain('disk is full');
  expect(rowsOf(databaseIn(dataDir))).toEqual(before);

  await sql`pragma max_page_count = 1000000`.execute(store);
  expect(await ingestEvents(store, events)).toEqual([]);
  expect(rowsOf(databaseIn(dataDir)).runs).toHaveLength(before.runs.length + 200);
});

test('other failures are not taken for a full disk', () => {
  const circular = new Error('no such table: runs');
  circular.cause = circular;
  expect([circular, undefined, 'text', { code: 'EACCES' }].map(isDiskFull)).toEqual([false, false, false, false]);
  expect(storageTrouble(circular)).toBeUndefined();
});

test.each([0, 40, 1500])('ingest with room for %i KB says so, loses nothing, and can be repeated', (kilobytes) => {
  const dataDir = dataOfFormat();
  const stored = () => valuesOf(databaseIn(dataDir), 'select external_id from runs');
  const before = stored();
  const args = ['ingest', 'openlineage', eventFile(4000), '--data-dir', dataDir];
  expect(withRoomFor(kilobytes, ...args)).toMatchObject(FULL);
  expect(valuesOf(databaseIn(dataDir), 'pragma integrity_check')).toEqual(['ok']);
  expect(stored()).toEqual(expect.arrayContaining(before));
  callistoJson(dataDir, args);
  expect(stored()).toHaveLength(before.length + 4000);
});

test('a backup or a restore that does not fit leaves no part of itself', () => {
  const [dataDir, backups] = [dataOfFormat(), folder()];
  const before = rowsOf(databaseIn(dataDir));
  expect(withRoomFor(500, 'backup', backups, '--data-dir', dataDir)).toMatchObject(FULL);
  expect(fs.readdirSync(backups)).toEqual([]);
  expect(withRoomFor(500, 'restore', databaseIn(dataOfFormat()), '--data-dir', dataDir)).toMatchObject(FULL);
  expect(rowsOf(databaseIn(dataDir))).toEqual(before);
  expect(fs.readdirSync(dataDir)).toEqual(['callisto.sqlite', 'server.lock']);
});

test('an analysis with no room for its cache gives the same answer', () => {
  const project = folder(SHOP);
  const { status, stdout } = withRoomFor(0, 'lineage', '--project', project, '--data-dir', folder(), '--format=json');
  expect([status, JSON.parse(stdout)]).toEqual([0, callistoJson(project, ['lineage'])]);
});
