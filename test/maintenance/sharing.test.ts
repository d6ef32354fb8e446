import { execFile } from 'node:child_process';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { holdDataDir } from '../../src/maintenance/index.js';
import { Marks } from '../../src/store/index.js';
import { MIGRATIONS } from '../../src/store/migrations/index.js';
import { AppServer } from '../support/app-server.js';
import { MAIN } from '../support/cli.js';
import { GitHubDouble } from '../support/github/double.js';
import { folder } from '../support/repository.js';
import {
  contentsOf,
  databaseIn,
  dataOfFormat,
  elsewhere,
  eventFile,
  loadEvent,
  valuesOf,
  workspaceIn,
} from './support.js';

const DONE = { status: 0, stderr: '' };

test('processes that upgrade a database at once migrate it once, and lose nothing', async () => {
  const dataDir = dataOfFormat();
  const before = contentsOf(databaseIn(dataDir));
  // Held until all have read the old format and are waiting to upgrade it.
  const gate = new Sqlite(databaseIn(dataDir)).exec('begin immediate');
  const script = `const opening = store.openStore(dataDir); setImmediate(() => console.log('waiting')); await (await opening).destroy();`;
  const openers = [1, 2, 3].map(() => elsewhere(dataDir, script));
  await Promise.all(openers.map(({ ready }) => ready));
  gate.close();
  expect(await Promise.all(openers.map(({ ended }) => ended))).toEqual([DONE, DONE, DONE]);
  expect(valuesOf(databaseIn(dataDir), 'select name from kysely_migration')).toEqual(Object.keys(MIGRATIONS));
  expect(contentsOf(databaseIn(dataDir))).toMatchObject(before);
});

test("transactions that read and then write lose none of each other's updates", async () => {
  const { dataDir, store } = await workspaceIn();
  const script = `
    const db = await store.openStore(dataDir);
    for (let n = 0; n < 150; n++)
      await db.transaction().execute(async (transaction) => {
        const marks = new store.Marks(transaction);
        await marks.set('count', ((await marks.get('count')) ?? 0) + 1);
      });`;
  expect(await Promise.all([1, 2, 3].map(() => elsewhere(dataDir, script).ended))).toEqual([DONE, DONE, DONE]);
  expect(await new Marks(store).get('count')).toBe(450);
});

test('waiting for the lock leaves the event loop free, and a killed writer leaves neither lock nor rows', async () => {
  const { dataDir, store } = await workspaceIn();
  const writer = elsewhere(
    dataDir,
    `await (await store.openStore(dataDir)).transaction().execute(async (transaction) => {
      await new store.Marks(transaction).set('theirs', 1);
      console.log('locked');
      await new Promise(() => setInterval(() => transaction, 1000));
    });`,
  );
  expect(await writer.ready).toBe('locked\n');
  const writing = new Marks(store).set('ours', 1);
  expect(await Promise.race([writing, setImmediate('still waiting')])).toBe('still waiting');
  await writer.kill();
  await writing;
  expect(valuesOf(databaseIn(dataDir), 'select name from marks')).toEqual(['ours']);
});

test('the server takes events while the CLI ingests, and both are stored whole', async () => {
  const [github, dataDir] = [await GitHubDouble.start(), folder()];
  const server = await AppServer.start(github, dataDir, { CALLISTO_INGEST_TOKEN: 'a-token-of-enough-length' });
  try {
    let isIngesting = true;
    const args = [MAIN, 'ingest', 'openlineage', eventFile(3000), '--data-dir', dataDir];
    const ingesting = promisify(execFile)(process.execPath, args).finally(() => (isIngesting = false));
    let posted = 0;
    while (isIngesting) {
      const headers = { authorization: 'Bearer a-token-of-enough-length', 'content-type': 'application/json' };
      const body = JSON.stringify(loadEvent(`posted-${posted++}`));
      const response = await fetch(`${server.url}/api/v1/lineage`, { method: 'POST', headers, body });
      expect([response.ok, await response.text()]).toEqual([true, expect.any(String)]);
    }
    await ingesting;
    expect(valuesOf(databaseIn(dataDir), 'select count(*) from runs')).toEqual([3000 + posted]);
    expect(() => holdDataDir(dataDir)).toThrow('A Callisto server');
  } finally {
    await server.stop();
    await github.stop();
  }
});

test('a data folder has one holder, until it lets go or is killed', async () => {
  const dataDir = folder({ 'server.lock': 'what a damaged disk left here'.repeat(10) });
  holdDataDir(dataDir).release();
  const holder = elsewhere(dataDir, `data.holdDataDir(dataDir); console.log('held'); setInterval(() => {}, 1000);`);
  expect(await holder.ready).toBe('held\n');
  expect(() => holdDataDir(dataDir)).toThrow(`is running on ${dataDir}`);
  await holder.kill();
  holdDataDir(dataDir).release();
});
