import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { z } from 'zod';
import { AppClient } from '../../src/github/client.js';
import { Indexer, subscribeToHistory } from '../../src/github/history.js';
import { INDEX } from '../../src/github/jobs.js';
import { githubKey, openHistory } from '../../src/history/index.js';
import { Queue, queuePolicy } from '../../src/jobs/queue.js';
import { createLog } from '../../src/server/log.js';
import { AppServer } from '../support/app-server.js';
import { APP } from '../support/github/credentials.js';
import { GitHubDouble } from '../support/github/double.js';
import { repositoryJson } from '../support/github/payloads.js';
import { indexing, ORDERS, orders, PROJECT } from './support.js';

const shared = indexing();
const installation = { id: APP.installationId };
let github: GitHubDouble;

beforeAll(async () => void (github = await GitHubDouble.start()));
afterAll(() => github.stop());

const described = (repository) => ({ ...repositoryJson(github.origin, repository), default_branch: 'main' });
const push = (repository, ref = 'refs/heads/main') => ({ ref, installation, repository: described(repository) });
const handlerOf = (indexer: Indexer) => ({ schema: INDEX, run: indexer.run.bind(indexer) });
const historyOf = ({ id }) => openHistory(shared.workspace.store, githubKey(id));

test('an installation and pushes to the default branch are indexed, each repository apart', async () => {
  const server = await AppServer.start(github, shared.workspace.dataDir);
  try {
    const [shop, other] = [github.createRepository(PROJECT), github.createRepository({ 'README.md': 'No dbt.' })];
    for (const each of [shop, other])
      github.intercept(new RegExp(`^GET .*/repos/acme/${each.name}$`), () => ({ status: 200, json: described(each) }));
    await server.deliver('installation', {
      action: 'created',
      installation,
      repositories: [shop, other].map(described),
    });
    await server.idle();
    expect(await historyOf(shop).jobVersions(ORDERS)).toHaveLength(1);
    expect(await historyOf(other).status()).toMatchObject({ commits: 0 });

    const sha = shop.commit('refs/heads/main', orders('id, gross as total'));
    const jobs = server.jobStates().length;
    await server.deliver('push', push(shop, 'refs/heads/topic'));
    expect(server.jobStates()).toHaveLength(jobs);
    await server.deliver('push', push(shop));
    await server.idle();
    expect((await historyOf(shop).columnVersions(ORDERS, 'total')).at(-1)).toMatchObject({
      number: 2,
      commit: { sha },
    });
    expect(server.jobStates()).not.toContain('failed');
  } finally {
    await server.stop();
  }
}, 120_000);

test('back-fills go on in slices, and leave a slot for a review', async () => {
  const log = createLog('fatal');
  const { keys, webhookSecret: secret } = github.credentials;
  const client = new AppClient(
    { appId: APP.id, privateKey: keys.privateKey, secret, apiUrl: `${github.origin}/api/v3`, retryMs: 10 },
    log,
  );
  let onReview;
  const reviewed = new Promise((resolve) => (onReview = resolve));
  const indexer = new Indexer(client, shared.workspace, log, 0);
  const queue = new Queue(shared.workspace.store, log, queuePolicy(10));
  subscribeToHistory(await client.probot.ready(), queue);

  // No fetch is answered until the review has run, so it must not wait behind them.
  github.intercept(/info\/refs/, () => reviewed, 2);
  const repositories = [github.createRepository(PROJECT), github.createRepository(PROJECT)];
  for (const repository of repositories)
    await client.probot.receive({ id: repository.name, name: 'push', payload: push(repository) });
  await queue.add({ kind: 'review', delivery: 'review', lane: 'review', payload: {} });
  await queue.start({ index: handlerOf(indexer), review: { schema: z.unknown(), run: async () => onReview() } });
  for (const repository of repositories) while (!(await historyOf(repository).status()).complete) await sleep(25);
  await queue.stop(5000);

  const slices = await shared.workspace.store
    .selectFrom('jobs')
    .select('id')
    .where('lane', '=', `index ${repositories[0].id}`)
    .execute();
  expect(slices).toHaveLength((await historyOf(repositories[0]).status()).commits);
}, 60_000);

test('repositories that wait to be indexed ask again one by one, however many they are', async () => {
  const log = createLog('fatal');
  const { keys, webhookSecret: secret } = github.credentials;
  const client = new AppClient(
    { appId: APP.id, privateKey: keys.privateKey, secret, apiUrl: `${github.origin}/api/v3`, retryMs: 10 },
    log,
  );
  const { store } = shared.workspace;
  const indexer = new Indexer(client, shared.workspace, log);
  const queue = new Queue(store, log, queuePolicy(10));
  subscribeToHistory(await client.probot.ready(), queue);
  const busy = github.createRepository(PROJECT);
  let release;
  const released = new Promise<void>((resolve) => (release = resolve));
  github.intercept(new RegExp(`${busy.name}.git/info/refs`), () => released);
  await client.probot.receive({ id: busy.name, name: 'push', payload: push(busy) });
  const repositories = Array.from({ length: 41 }, (_, id) => ({ id: id + 1, full_name: `acme/other-${id}` }));
  const payload = { action: 'created', installation, repositories };
  await client.probot.receive({ id: 'many', name: 'installation', payload });

  const waiting = store
    .selectFrom('jobs')
    .select('due_at')
    .where('state', '=', 'queued')
    .where('delivery', 'like', 'index after job %');
  await queue.start({ index: handlerOf(indexer) });
  let due: number[] = [];
  while (due.length < 41) due = await sleep(25).then(async () => (await waiting.execute()).map((job) => job.due_at));
  const stopped = queue.stop(30_000);
  release();
  await stopped;
  expect(Math.max(...due) - Math.min(...due)).toBeGreaterThan(9000);
}, 60_000);
