import fs from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { sql } from 'kysely';
import { githubKey, indexCheckout, openHistory } from '../../src/history/index.js';
import { historyGaps } from '../../src/store/migrations/0010-history-gaps.js';
import { startHost } from '../packages/host.js';
import { AppServer } from '../support/app-server.js';
import { APP } from '../support/github/credentials.js';
import { GitHubDouble } from '../support/github/double.js';
import { repositoryJson } from '../support/github/payloads.js';
import { clone, git } from '../support/repository.js';
import { daily, daysOf, indexing, ORDERS, orders, PROJECT, REVENUE } from './support.js';

const shared = indexing();
const { index } = shared;
const atMost = (commits) => ({ shouldPause: (indexed) => indexed >= commits });

const uses = (version) => ({ 'packages.yml': `packages: [{ package: acme/tax, version: ${version} }]` });
const taxed = (column) => orders(`id, ${column} * {{ tax.rate() }} as total`);
const tax = (rate) => ({
  'dbt_project.yml': 'name: tax',
  'macros/rate.sql': `{% macro rate() %}${rate}{% endmacro %}`,
});

let host, source, expected;

/** Downloads are forgotten, as they are after a while, or the outage would not be noticed. */
function goDown(status, paths = /./) {
  fs.rmSync(path.join(shared.workspace.dataDir, 'packages'), { recursive: true, force: true });
  Object.assign(host.outage, { status, paths });
}

function comeBack() {
  host.outage.status = undefined;
  process.env.CALLISTO_OFFLINE = 'false';
}

async function contents(history) {
  const commits = await history.commits();
  return {
    status: await history.status(),
    estates: await Promise.all(commits.map(async ({ sha }) => (await history.atCommit(sha)).estate())),
    jobs: await Promise.all([ORDERS, REVENUE].map((asset) => history.jobVersions(asset))),
    total: await history.columnVersions(ORDERS, 'total'),
  };
}

beforeAll(async () => {
  host = await startHost();
  host.publish('acme/tax', { '1.0.0': tax(3), '2.0.0': tax(5) });
  process.env.CALLISTO_HUB_URL = host.url;
  comeBack();
  const readme = { 'README.md': 'Hello' };
  source = daily({}, { ...uses('1.0.0'), ...taxed('amount') }, taxed('net'), readme, uses('2.0.0'), taxed('gross'));
  expected = await contents(await index(source.dir));
  expect(daysOf(expected.total)).toEqual([1, 2, 3, 5, 6]);
});
afterEach(comeBack);
afterAll(() => host.close());

test('an outage stops the indexing where it is, and the next run goes on from there', async () => {
  const dir = clone(source.dir);
  goDown(503, /1\.0\.0/);
  await expect(index(dir)).rejects.toThrow(/acme\/tax cannot be downloaded now: .* status 503/);
  comeBack();
  const history = await index(dir);
  expect(history.result.indexed).toBe(5);
  expect(await contents(history)).toEqual(expected);
});

test.each([503, 404])('a whole history is left as it is while the hub answers %i', async (status) => {
  goDown(status);
  const history = await index(source.dir);
  expect([history.result.indexed, await contents(history)]).toEqual([0, expected]);
  comeBack();
  expect((await index(source.dir)).result.indexed).toBe(0);
});

test.each([
  ['from the start', undefined, /./, 6],
  ['for an old version', undefined, /1\.0\.0/, 5],
  ['halfway through', () => atMost(3), /./, 3],
  ['for new commits', () => ({ branch: source.shas[3] }), /./, 2],
])('what was indexed without a package, %s, is indexed again when it is back', async (_, before, paths, again) => {
  const dir = clone(source.dir);
  if (before) await index(dir, before());
  goDown(404, paths);
  const degraded = await index(dir);
  expect(degraded.result.pending).toBe(0);
  expect(await contents(degraded)).not.toEqual(expected);
  expect((await index(dir)).result.indexed).toBe(0);
  comeBack();
  const history = await index(dir);
  expect([history.result.indexed, await contents(history)]).toEqual([again, expected]);
  expect((await index(dir)).result.indexed).toBe(0);
});

test('a part that was indexed offline is mended in slices, with new commits', async () => {
  const dir = clone(source.dir);
  goDown(undefined);
  process.env.CALLISTO_OFFLINE = 'true';
  await index(dir, { branch: source.shas[2], ...atMost(1) });
  comeBack();
  while ((await index(dir, atMost(2))).result.pending > 0);
  expect(await contents(await index(dir))).toEqual(expected);
});

test('a version that an earlier release lost to a pause is recovered', async () => {
  const dir = clone(source.dir);
  const { store, dataDir, analyser } = shared.workspace;
  const paused = git(dir, 'rev-parse', `${source.shas[2]}:models/orders.sql`);
  // That release gave up on the model as this one does on a file that is too large to read.
  const degraded = (tree) =>
    tree.files.get('models/orders.sql') === paused
      ? { ...tree, files: new Map(tree.files).set('models/orders.sql', 'unread'), read: withoutOrders(tree) }
      : tree;
  const withoutOrders = (tree) => async (paths) =>
    new Map(await tree.read(paths)).set('models/orders.sql', { error: 'it took longer than the limit of 4 s.' });
  const pausing = {
    run: (kind, trees, options) =>
      analyser.run(kind, kind === 'step' ? { base: degraded(trees.base), head: degraded(trees.head) } : trees, options),
  };
  await indexCheckout({ store, dataDir, analyser: pausing }, { project: dir });
  await sql`update history_states set body = replace(body, 'unreadable-file', 'abandoned')`.execute(store);
  expect((await contents(await index(dir))).total).not.toEqual(expected.total);

  await sql`drop table history_gaps`.execute(store);
  await historyGaps.up(store);
  expect(await contents(await index(dir))).toEqual(expected);
  expect((await index(source.dir)).result.indexed).toBe(0);
});

test('the App retries a review and an index until the hub is back', async () => {
  const github = await GitHubDouble.start();
  const env = { CALLISTO_OFFLINE: 'false', CALLISTO_HUB_URL: host.url };
  const server = await AppServer.start(github, shared.workspace.dataDir, env);
  try {
    const shop = github.createRepository({ ...PROJECT, ...uses('1.0.0'), ...taxed('amount') });
    const pull = shop.openPull(orders('id, amount * {{ tax.rate() }} as gross'));
    const repository = { ...repositoryJson(github.origin, shop), default_branch: 'main' };
    const history = openHistory(shared.workspace.store, githubKey(shop.id));
    goDown(503);
    await server.deliver('push', { ref: 'refs/heads/main', installation: { id: APP.installationId }, repository });
    await server.notify(shop, pull);
    await server.until(() => shop.checkRuns.some(({ conclusion }) => conclusion));
    expect(JSON.stringify(shop.checkRuns)).toContain('cannot be downloaded now');
    expect(await history.status()).toMatchObject({ commits: 0 });

    comeBack();
    await server.idle();
    expect(shop.checkRuns.at(-1)).toMatchObject({
      conclusion: 'failure',
      output: { title: expect.stringMatching(/break/i) },
    });
    expect(await history.jobVersions(ORDERS)).toMatchObject([{ unknown: false }]);
    expect(server.jobStates()).not.toContain('failed');
  } finally {
    await server.stop();
    await github.stop();
  }
});
