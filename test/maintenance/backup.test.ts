import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { InputError } from '../../src/errors/index.js';
import { backUpData, prune, readRetention, restoreData } from '../../src/maintenance/index.js';
import { Marks } from '../../src/store/index.js';
import { callisto, callistoJson } from '../support/cli.js';
import { folder } from '../support/repository.js';
import {
  contentsOf,
  databaseIn,
  dataOfFormat,
  elsewhere,
  eventFile,
  rowsOf,
  valuesOf,
  withSqlite,
  workspaceIn,
} from './support.js';

const sound = fs.readFileSync(databaseIn(dataOfFormat()));
const fileOf = (content: Buffer | string) => path.join(folder({ backup: content }), 'backup');
const isUntouched = (dataDir: string) => fs.readFileSync(databaseIn(dataDir)).equals(sound);
const edited = (statement: string) => {
  const file = fileOf(sound);
  withSqlite(file, (db) => db.unsafeMode().exec(statement));
  return fs.readFileSync(file);
};

test('a backup restores whole, and the database that it replaces is kept', () => {
  const [dataDir, backups] = [dataOfFormat(), folder({ "the team's bäckups/.keep": '' })];
  const run = (...args: string[]) => callistoJson(backups, [...args, '--data-dir', dataDir]);
  const then = contentsOf(databaseIn(dataDir));
  const { file, format } = run('backup', "the team's bäckups");
  expect([format, fs.statSync(file).mode & 0o777]).toEqual(['0008-pulls', 0o600]);
  expect(fs.readdirSync(path.dirname(file))).toEqual(['.keep', path.basename(file)]);

  run('ingest', 'openlineage', eventFile(3));
  const [since, bytes] = [rowsOf(databaseIn(dataDir)), fs.readFileSync(file)];
  const { previous } = run('restore', file);
  expect(contentsOf(databaseIn(dataDir))).toMatchObject(then);
  expect(fs.readFileSync(file).equals(bytes)).toBe(true);

  expect(callisto(backups, ['restore', previous, '--data-dir', dataDir]).stdout).toMatch(/^Restored .*before-restore/);
  expect(rowsOf(databaseIn(dataDir))).toEqual(since);
});

test('a backup made under a busy writer is of one moment', async () => {
  const dataDir = dataOfFormat();
  const writer = elsewhere(
    dataDir,
    `const db = await store.openStore(dataDir);
    for (let n = 1; ; n++) {
      await db.transaction().execute(async (transaction) => {
        await new store.Marks(transaction).set('count', n);
        await new store.Feeds(transaction).succeeded('count', n, n);
      });
      if (n === 1) console.log('writing');
    }`,
  );
  expect(await writer.ready).toBe('writing\n');
  const counts = new Set<unknown>();
  while (counts.size < 3) {
    const { file } = await backUpData(dataDir, folder());
    const [count] = valuesOf(file, 'select at from marks');
    expect(valuesOf(file, "select watermark from feeds where feed = 'count'")).toEqual([count]);
    counts.add(count);
    if (writer.hasEnded()) throw new Error((await writer.ended).stderr);
  }
});

/** A process whose backup or restore stops for good once its draft is written. */
const stuck = (dataDir: string, call: string) =>
  elsewhere(
    dataDir,
    `import promises from 'node:fs/promises';
    import { syncBuiltinESMExports } from 'node:module';
    promises.open = () => new Promise(() => (console.log('drafted'), setInterval(() => {}, 1000)));
    syncBuiltinESMExports();
    await ${call};`,
  );
const draftsIn = (dir: string) => fs.readdirSync(dir).filter((name) => name.includes('.draft-'));

test("the next backup removes a killed one's draft, and never a live one's", async () => {
  const [dataDir, backups] = [dataOfFormat(), folder()];
  const other = stuck(dataDir, `store.backUp(dataDir, ${JSON.stringify(path.join(backups, 'nightly.db'))})`);
  expect(await other.ready).toBe('drafted\n');
  const drafts = draftsIn(backups);
  expect(drafts).not.toEqual([]);
  await backUpData(dataDir, path.join(backups, 'a'));
  expect(draftsIn(backups)).toEqual(drafts);
  await other.kill();
  await backUpData(dataDir, path.join(backups, 'b'));
  expect(fs.readdirSync(backups)).toEqual(['a', 'b']);
});

test("pruning removes a killed restore's draft", async () => {
  const dataDir = dataOfFormat();
  const other = stuck(dataDir, `store.restore(dataDir, ${JSON.stringify(fileOf(sound))})`);
  expect(await other.ready).toBe('drafted\n');
  await other.kill();
  const workspace = await workspaceIn(dataDir);
  await prune(workspace, readRetention({}), { dryRun: true });
  expect(draftsIn(dataDir)).not.toEqual([]);
  await prune(workspace, readRetention({}));
  expect(draftsIn(dataDir)).toEqual([]);
});

test("a draft with no lock goes only if it is old and has our name, so a user's files stay", async () => {
  const draft = (name: string) => `${name}.draft-${randomUUID()}`;
  const [old, recent] = [draft('callisto-20260310T090000000Z.sqlite'), draft('callisto.sqlite')];
  const theirs = ['callisto.sqlite.draft-2', draft('notes'), `${draft('notes')}-lock`, `${old}.keep`];
  const backups = folder(Object.fromEntries([old, `${old}-journal`, recent, ...theirs].map((name) => [name, 'text'])));
  for (const name of [old, ...theirs]) fs.utimesSync(path.join(backups, name), 0, 0);
  await backUpData(dataOfFormat(), backups);
  expect(draftsIn(backups).sort()).toEqual([recent, ...theirs].sort());
});

test('a backup replaces no file, and invents no database', async () => {
  const [dataDir, missing] = [dataOfFormat(), path.join(folder(), 'missing')];
  await expect(backUpData(dataDir, databaseIn(dataDir))).rejects.toThrow('a backup replaces nothing');
  await expect(backUpData(dataDir, `${missing}/`)).rejects.toThrow(`There is no folder ${missing}`);
  await expect(backUpData(missing, folder())).rejects.toThrow(`There is no database in ${missing}`);
  await expect(restoreData(dataDir, missing)).rejects.toThrow(`There is no file ${missing}`);
  expect([isUntouched(dataDir), fs.existsSync(missing)]).toEqual([true, false]);
});

const overwritten = Buffer.from(sound).fill(7, 600_000, 620_000);

test('a damaged database gives no backup', async () => {
  const backups = folder();
  await expect(backUpData(folder({ 'callisto.sqlite': overwritten }), backups)).rejects.toThrow('is damaged');
  expect(fs.readdirSync(backups)).toEqual([]);
});

test.each([
  ['empty', '', 'is empty'],
  ['text', 'create table runs (id);\n'.repeat(50), 'no backup of Callisto'],
  ['compressed', gzipSync(sound), 'unpack it first'],
  ['cut short', sound.subarray(0, -4096), 'cut short'],
  ['cut within its last page', sound.subarray(0, -100), 'cut short'],
  ['overwritten in the middle', overwritten, 'is damaged'],
  ['of a newer release', edited("insert into kysely_migration values ('9999-later', '')"), 'newer release'],
  ['of another program', edited('drop table kysely_migration'), 'some other program'],
  ['without a table', edited('drop table pulls'), 'lacks the table pulls'],
])('a file that is %s is not restored', async (_, content, cause) => {
  const [dataDir, file] = [dataOfFormat(), fileOf(content)];
  const error = await restoreData(dataDir, file).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(cause);
  expect(error.message).toContain(file);
  expect(isUntouched(dataDir)).toBe(true);
  expect(fs.readdirSync(dataDir)).toEqual(['callisto.sqlite', 'server.lock']);
});

test.each([
  ['a server holds the folder', 'data.holdDataDir(dataDir)', 'A Callisto server'],
  ['a command has the database open', 'globalThis.open = await store.openStoreToRead(dataDir)', 'Another process has'],
])('restore refuses while %s', async (_, script, cause) => {
  const dataDir = dataOfFormat();
  const other = elsewhere(dataDir, `${script}; console.log('ready'); setInterval(() => {}, 1000);`);
  expect(await other.ready).toBe('ready\n');
  await expect(restoreData(dataDir, fileOf(sound))).rejects.toThrow(cause);
  expect(isUntouched(dataDir)).toBe(true);
});

test("a killed process's last commits stay with its own database, whichever way it is restored", async () => {
  const dataDir = dataOfFormat();
  const writer = elsewhere(
    dataDir,
    `globalThis.open = await store.openStore(dataDir);
    await new store.Marks(open).set('only in the WAL', 1);
    console.log('written');
    setInterval(() => {}, 1000);`,
  );
  await writer.ready;
  await writer.kill();
  const marksIn = (file: string) => valuesOf(file, 'select name from marks');

  const another = path.join(folder(), 'new');
  expect((await restoreData(another, databaseIn(dataDir))).previous).toBeUndefined();
  expect(marksIn(databaseIn(another))).toEqual(['only in the WAL']);

  const { previous } = await restoreData(dataDir, fileOf(sound));
  expect([marksIn(databaseIn(dataDir)), marksIn(previous)]).toEqual([[], ['only in the WAL']]);
});

test('restore replaces a database that cannot be opened, and keeps its bytes', async () => {
  const junk = 'not a database'.repeat(100);
  const dataDir = folder({ 'callisto.sqlite': junk });
  const { previous } = await restoreData(dataDir, fileOf(sound));
  expect(fs.readFileSync(previous, 'utf8')).toBe(junk);
  const { store } = await workspaceIn(dataDir);
  await new Marks(store).set('written', 1);
  expect(contentsOf(databaseIn(dataDir))).toMatchObject(contentsOf(fileOf(sound)));
});
