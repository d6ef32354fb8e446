import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Feeds, findRuns, openStore } from '../dist/store/index.js';
import { startAirflow } from './airflow-server.mjs';

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'callisto-airflow-'));
const began = Date.now();
let airflow;

before(async () => {
  fs.writeFileSync(path.join(home, '.callisto.yml'), 'airflow: { tasks: { nightly.load: orders } }');
  airflow = await startAirflow(home);
});
after(async () => {
  await airflow?.stop();
  fs.rmSync(home, { recursive: true, force: true });
});

/** Runs `callisto sync`, and gives the state of the feed and each task's runs. */
async function sync(folder, password = airflow.password) {
  const dataDir = path.join(home, folder);
  const env = {
    CALLISTO_AIRFLOW_URL: airflow.url,
    CALLISTO_AIRFLOW_USERNAME: 'callisto',
    CALLISTO_AIRFLOW_PASSWORD: password,
  };
  const { stderr } = spawnSync(process.execPath, [MAIN, 'sync', '--data-dir', dataDir], {
    cwd: home,
    env: { PATH: process.env.PATH, CALLISTO_OFFLINE: 'true', ...env },
  });
  const store = await openStore(dataDir);
  try {
    const [feed] = await new Feeds(store).all();
    assert.ok(feed, String(stderr));
    const runs = {};
    for (const task of ['load', 'flaky', 'broken', 'behind'])
      runs[task] = await findRuns(store, { job: { namespace: 'default', name: `nightly.${task}` } }, { limit: 9 });
    return { feed, runs };
  } finally {
    await store.destroy();
  }
}

test("a viewer's sync records each task's state, tries and duration, once", async () => {
  const { feed, runs } = await sync('twice');
  assert.equal(feed.problem, undefined);
  assert.ok(feed.watermark > began);
  assert.deepEqual(
    Object.values(runs).map((each) => each.map(({ state, attempts }) => [state, attempts])),
    [[['success', 1]], [['success', 2]], [['failed', 1]], [['skipped', undefined]]],
  );
  const [load] = runs.load;
  assert.ok(load.startedAt > began && load.duration >= 1000, JSON.stringify(load));
  assert.deepEqual([load.node, load.evidence], ['orders', 'declared']);
  assert.deepEqual((await sync('twice')).runs, runs);
});

test('a wrong password is a gap with its cause', async () => {
  const { feed } = await sync('refused', 'wrong');
  assert.match(feed.problem, /refused the credentials/);
  assert.equal(feed.watermark, undefined);
});
