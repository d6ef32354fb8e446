import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import { HOUR } from '../../src/runtime/durations.js';
import { AppServer } from '../support/app-server.js';
import { GitHubDouble } from '../support/github/double.js';
import { pullRequestEvent } from '../support/github/payloads.js';
import { nextId } from '../support/github/routes.js';
import { ADDITIVE, BREAKING, PROJECT } from './project.js';

let github: GitHubDouble;
let server: AppServer;
let dataDir: string;

beforeEach(async () => {
  github = await GitHubDouble.start();
  dataDir = mkdtempSync(path.join(tmpdir(), 'callisto-recovery-'));
});
afterEach(async () => {
  await server.stop();
  await github.stop();
  rmSync(dataDir, { recursive: true });
});

async function start() {
  server = await AppServer.start(github, dataDir, { CALLISTO_RETRY_SECONDS: '0.001' });
  github.deliveries.target = server.url;
}

function sql(statement: string) {
  const database = new Sqlite(path.join(dataDir, 'callisto.sqlite'));
  try {
    const prepared = database.prepare(statement);
    return prepared.reader ? prepared.pluck().get() : prepared.run();
  } finally {
    database.close();
  }
}

const announce = (repository, pull) =>
  github.deliveries.send('pull_request', pullRequestEvent(github.origin, repository, pull, 'opened'));

/** Waits for the server to have looked at the delivery log twice more. */
function twoTurns() {
  const listings = () => github.requests.filter((line) => line.endsWith('/hook/deliveries')).length;
  const before = listings();
  return server.until(() => listings() > before + 4);
}

test('deliveries that failed while the server was down are asked for again, past a page of others', async () => {
  const repository = github.createRepository(PROJECT);
  await announce(repository, repository.openPull(BREAKING));
  for (let count = 0; count < 120; count++) await github.deliveries.send('check_run', { action: 'completed' });
  github.intercept(/^POST .*attempts$/, () => ({ status: 500 }));
  await start();
  await server.until(() => repository.checkRuns[0]?.status === 'completed');
  await twoTurns();
  expect(repository.comments).toMatchObject([{ body: expect.stringContaining('**Breaking.**') }]);
  expect(repository.checkRuns).toHaveLength(1);
  const again = github.deliveries.log.filter(({ redelivery }) => redelivery);
  expect(again.filter(({ status_code }) => status_code === 200)).toHaveLength(1);
  expect(new Set(again.map(({ event }) => event))).toEqual(new Set(['pull_request']));
});

test('a delivery that was taken is never asked for, and one that is lost while the server runs is', async () => {
  await start();
  const repository = github.createRepository(PROJECT);
  await announce(repository, repository.openPull(ADDITIVE));
  github.deliveries.target = undefined;
  const lost = announce(repository, repository.openPull(BREAKING));
  github.deliveries.target = server.url;
  expect(await lost).toBe(0);
  await server.until(() => repository.comments.length === 2);
  const [taken, ...rest] = github.deliveries.log;
  expect(rest.map(({ guid }) => guid)).not.toContain(taken.guid);
});

test('a repository is indexed when it is first found, and its old pull requests are left alone', async () => {
  const repository = github.createRepository(PROJECT);
  repository.openPull(BREAKING);
  github.listed.add(repository);
  await start();
  await server.until(() => server.stderr.includes('Indexed history'));
  await server.idle();
  expect(repository.checkRuns).toEqual([]);
});

test('work that no delivery tells of is found at the next start, and nothing is done twice', async () => {
  const repository = github.createRepository(PROJECT);
  github.listed.add(repository);
  await start();
  const [reviewed, pushed] = [repository.openPull(ADDITIVE), repository.openPull({ ...ADDITIVE, 'a.md': '' })];
  for (const pull of [reviewed, pushed]) await server.notify(repository, pull);
  await server.until(() => sql("select count(*) from marks where name like 'repository %'") === 1);
  await server.idle();
  await server.stop();

  repository.push(pushed, BREAKING);
  // As a restored backup would leave it.
  const head_sha = repository.headOf(repository.openPull({ ...ADDITIVE, 'b.md': '' }));
  const orphan = { id: nextId(), name: 'Callisto', head_sha, status: 'in_progress', history: [], annotations: [] };
  repository.checkRuns.push(orphan);
  github.intercept(/^GET .*\/installation\/repositories/, () => ({ status: 503 }), 4);
  await start();
  await server.until(() => repository.checkRuns.length === 5);
  await server.idle();
  const conclusions = [...repository.pulls.values()].map((pull) =>
    repository.checkRuns.filter((run) => run.head_sha === repository.headOf(pull)).map((run) => run.conclusion),
  );
  expect(conclusions).toEqual([['success'], ['failure'], ['cancelled', 'success']]);
  expect(repository.comments.map(({ issue }) => issue).sort()).toEqual([1, 2, 3]);
});

test('a pull request whose job is dropped after a sweep is found by the next', async () => {
  const repository = github.createRepository(PROJECT);
  github.listed.add(repository);
  const sweptAt = () => sql("select at from marks where name like 'repository %'");
  await start();
  await server.until(() => sweptAt() !== undefined);
  const pull = repository.openPull(BREAKING);
  github.intercept(/^GET .*\/pulls\/1$/, async () => void (await server.stop('SIGKILL')));
  await server.notify(repository, pull);
  await server.exited;

  pull.updatedAt = Date.now() - HOUR;
  sql('update marks set at = 1');
  sql(`update jobs set due_at = ${Date.now() + HOUR} where lane like 'review %'`);
  await start();
  await server.until(() => sweptAt() !== 1);
  await server.stop();

  sql("update jobs set state = 'failed' where lane like 'review %'");
  await start();
  await server.until(() => repository.checkRuns[0]?.status === 'completed');
  expect(repository.comments).toMatchObject([{ body: expect.stringContaining('**Breaking.**') }]);
});

test('a review that keeps ending the process fails its check before it tries again', async () => {
  await start();
  const repository = github.createRepository(PROJECT);
  github.intercept(/^GET .*\.git\/info/, async () => void (await server.stop('SIGKILL')), 2);
  await server.notify(repository, repository.openPull(ADDITIVE));
  await server.exited;
  sql('update jobs set attempts = 7');
  await start();
  await server.exited;
  expect(repository.checkRuns).toMatchObject([{ status: 'completed', conclusion: 'failure' }]);
  expect(repository.checkRuns[0].output.summary).toContain('keeps being interrupted');
});

test('a review that waited out a long outage shows no failure first', async () => {
  await start();
  const repository = github.createRepository(PROJECT);
  const isDown = () => Number(sql('select attempts from jobs')) < 8;
  github.intercept(/^POST .*access_tokens$/, () => (isDown() ? { status: 503 } : undefined), Infinity);
  await server.notify(repository, repository.openPull(ADDITIVE));
  await server.idle();
  expect(repository.checkRuns).toMatchObject([{ conclusion: 'success', history: ['in_progress', 'completed'] }]);
});
