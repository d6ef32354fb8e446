import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { sql } from 'kysely';
import { openStore } from '../../src/store/index.js';
import { folder } from '../support/repository.js';

const running = (statement) => ({ up: (db) => sql.raw(statement).execute(db) });
const FIRST = { '0001': running('create table notes as select 1 as id') };
const SECOND = { ...FIRST, '0002': running("alter table notes add column text default 'new'") };

async function query(dir, migrations, statement = 'select * from notes') {
  const store = await openStore(dir, migrations);
  const { rows } = await sql.raw(statement).execute(store);
  await store.destroy();
  return rows;
}

test('an upgrade keeps the rows, and the older release then refuses the database', async () => {
  const dir = folder();
  expect(await query(dir, FIRST, 'pragma journal_mode')).toEqual([{ journal_mode: 'wal' }]);
  expect(await query(dir, SECOND)).toEqual([{ id: 1, text: 'new' }]);
  await expect(openStore(dir, FIRST)).rejects.toThrow(/newer release.*0002.*Upgrade/);
});

test('a failed upgrade leaves the database as it was', async () => {
  const dir = folder();
  await query(dir, FIRST);
  await expect(openStore(dir, { ...SECOND, '0003': running('not sql') })).rejects.toThrow('Could not migrate');
  expect(await query(dir, FIRST)).toEqual([{ id: 1 }]);
});

test('a damaged database is named and left alone', async () => {
  const text = 'not a database'.repeat(100);
  const dir = folder({ 'callisto.sqlite': text });
  await expect(openStore(dir)).rejects.toThrow('callisto.sqlite is damaged');
  expect(fs.readFileSync(path.join(dir, 'callisto.sqlite'), 'utf8')).toBe(text);
});

test('several processes can create it at once', async () => {
  const module = new URL('../../dist/store/index.js', import.meta.url);
  const script = `import { openStore } from '${module}'; await (await openStore(process.argv[1])).destroy(); console.log('ok')`;
  const args = ['--input-type=module', '-e', script, folder()];
  const runs = await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, args)));
  expect(runs.map(({ stdout }) => stdout)).toEqual(['ok\n', 'ok\n', 'ok\n']);
});

test('a store that was never queried is still closed, so that the file alone is whole', async () => {
  const dir = folder();
  await query(dir, FIRST);
  await (await openStore(dir, FIRST)).destroy();
  expect(fs.readdirSync(dir)).toEqual(['callisto.sqlite']);
});

test('a folder in the place of the database is named', async () => {
  await expect(openStore(folder({ 'callisto.sqlite/file': '' }))).rejects.toThrow(/Cannot open .*callisto\.sqlite/);
});
