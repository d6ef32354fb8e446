import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { queueActuals } from '../../src/github/actuals.js';
import { datasetOf } from '../../src/runtime/index.js';
import { statementKey } from '../../src/sql/index.js';
import { openStore, Predictions, recordObservations, type Store } from '../../src/store/index.js';
import { DAY, run, runs } from '../runtime/runs.js';
import { AppServer } from '../support/app-server.js';
import { GitHubDouble } from '../support/github/double.js';
import { folder } from '../support/repository.js';

const dataDir = folder();
const TODAY = Date.now() / DAY;
const WHOLE = 'select id from analytics.raw.sales';
const FILTERED = `${WHOLE} where id > 900`;
const ran = (sql: string, bytesScanned: number) => ({ statementKey: statementKey(sql, 'snowflake'), bytesScanned });
let github: GitHubDouble;
let server: AppServer;
let store: Store;

beforeAll(async () => {
  github = await GitHubDouble.start();
  server = await AppServer.start(github, dataDir);
  store = await openStore(dataDir);
  await recordObservations(store, {
    runs: runs([TODAY - 9, TODAY - 8, TODAY - 7].map(Math.floor), ran(FILTERED, 1e9)),
    sightings: [{ dataset: datasetOf('snowflake', 'analytics.raw.sales'), origin: 'snowflake', at: 1, bytes: 8e9 }],
  });
});

afterAll(async () => {
  await store?.destroy();
  await server?.stop();
  await github.stop();
});

async function open({ isPublic = false } = {}) {
  const project = {
    'dbt_project.yml': 'name: shop\nmodels: { +materialized: table }\n',
    'models/orders.sql': FILTERED,
  };
  const repository = Object.assign(github.createRepository(project), { isPublic });
  const pull = repository.openPull({ 'models/orders.sql': WHOLE });
  const notify = async (action: string) => {
    await server.notify(repository, pull, action);
    await server.idle();
    return repository.comments[0].body;
  };
  const key = { repositoryId: repository.id, number: pull.number };
  return { pull, notify, comment: await notify('opened'), isKept: () => new Predictions(store).has(key) };
}

test('a public repository is told that costs are withheld', async () => {
  const { comment, isKept } = await open({ isPublic: true });
  expect(comment).toContain('withheld, as this repository is public');
  expect(comment).not.toContain('GB');
  expect(await isKept()).toBe(false);
});

test('a pull request closed unmerged is forgotten', async () => {
  const { pull, notify, isKept } = await open();
  expect(await isKept()).toBe(true);
  pull.state = 'closed';
  await notify('closed');
  expect(await isKept()).toBe(false);
});

test('once production has run, its figures join the estimate, once', async () => {
  const { pull, notify, comment } = await open();
  Object.assign(pull, { state: 'closed', mergedAt: new Date((TODAY - 3) * DAY).toISOString() });
  const queued = [];
  const look = () => queueActuals(store, { add: async (job) => void queued.push(job) });
  await recordObservations(store, { runs: [run(Math.floor(TODAY - 1.6), ran(FILTERED, 1e9))] });
  expect(await notify('closed')).toBe(comment);
  await look();
  expect(queued).toEqual([]);

  await recordObservations(store, { runs: [run(Math.floor(TODAY - 0.6), ran(WHOLE, 7e9))] });
  await look();
  expect(queued).toMatchObject([{ payload: { number: pull.number } }]);
  const updated = await notify('closed');
  expect(updated).toMatch(/\| Bytes scanned \| 1\.00 GB \| [\d.]+ .B to [\d.]+ GB \| 7\.00 GB \| ↑ 7\.0× \|/);
  expect(await notify('closed')).toBe(updated);
  await look();
  expect(queued).toHaveLength(1);
});
