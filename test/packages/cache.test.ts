import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { DownloadCache, pruneDownloads } from '../../src/packages/cache.js';
import { Unavailable } from '../../src/packages/errors.js';
import { DAY } from '../../src/runtime/durations.js';
import { folder } from '../support/repository.js';

const MACRO = 'select 19 as rate';
const online = () => Promise.resolve(MACRO);
const offline = () => Promise.reject(new Unavailable('the hub is down'));
const dirIn = (dataDir: string) => path.join(dataDir, 'packages');
const get = (dataDir: string, download: () => Promise<string>, key = 'tax') =>
  new DownloadCache(dirIn(dataDir)).lasting([key], z.string(), download);

async function cacheWith(change: (text: string) => string) {
  const dataDir = folder();
  await get(dataDir, online);
  const file = path.join(dirIn(dataDir), fs.readdirSync(dirIn(dataDir))[0]);
  fs.writeFileSync(file, change(fs.readFileSync(file, 'utf8')));
  return dataDir;
}

test.each([
  ['is cut short', (text: string) => text.slice(0, 40)],
  ['is empty', () => ''],
  ['is still JSON', (text: string) => text.replace('19 as', '18 as')],
  ['has lost its digest too', (text: string) => text.replace('19 as', '18 as').replace('digest', 'digesu')],
])('a damaged entry that %s is named, until it can be downloaded again', async (_, damage) => {
  const dataDir = await cacheWith(damage);
  await expect(get(dataDir, offline)).rejects.toThrow('its cached copy is damaged, and the hub is down');
  expect(await get(dataDir, online)).toBe(MACRO);
  expect(await get(dataDir, offline)).toBe(MACRO);
});

test("an earlier release's entry, which has no digest, still serves", async () => {
  const dataDir = await cacheWith(() => JSON.stringify({ savedAt: 1, value: MACRO }));
  expect(await get(dataDir, offline)).toBe(MACRO);
});

test('a download that cannot be kept still serves', async () => {
  expect(await get(folder({ packages: 'a file in its place' }), online)).toBe(MACRO);
});

test('entries go by when they were last used, and other files stay', async () => {
  const dataDir = folder({ 'packages/notes.txt': 'mine' });
  for (const key of ['used', 'unused']) await get(dataDir, online, key);
  for (const name of fs.readdirSync(dirIn(dataDir))) fs.utimesSync(path.join(dirIn(dataDir), name), 0, 0);
  await get(dataDir, offline, 'used');
  expect(await pruneDownloads(dataDir, Date.now() - DAY, { dryRun: true })).toBe(1);
  expect(await pruneDownloads(dataDir, Date.now() - DAY, {})).toBe(1);
  expect(await get(dataDir, offline, 'used')).toBe(MACRO);
  await expect(get(dataDir, offline, 'unused')).rejects.toThrow(/^the hub is down/);
  expect(fs.readdirSync(dirIn(dataDir))).toContain('notes.txt');
});
