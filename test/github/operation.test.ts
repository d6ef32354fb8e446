import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Feeds, openStore } from '../../src/store/index.js';
import { AppServer } from '../support/app-server.js';
import { GitHubDouble } from '../support/github/double.js';
import { pullRequestEvent } from '../support/github/payloads.js';
import { BREAKING, PROJECT } from './project.js';

const TOKEN = 'a-token-for-the-scraper';
const dataDir = mkdtempSync(path.join(tmpdir(), 'callisto-operation-'));
let github: GitHubDouble;
let server: AppServer;

beforeAll(async () => {
  github = await GitHubDouble.start();
  server = await AppServer.start(github, dataDir, { CALLISTO_METRICS_TOKEN: TOKEN });
  github.deliveries.target = server.url;
});
afterAll(async () => {
  await server?.stop();
  await github.stop();
  rmSync(dataDir, { recursive: true });
});

const get = (route: string, token?: string) =>
  fetch(`${server.url}${route}`, { headers: token ? { authorization: `Bearer ${token}` } : {} });

async function scrape(): Promise<Record<string, number>> {
  const lines = (await (await get('/metrics', TOKEN)).text()).split('\n').filter((line) => /^\w/.test(line));
  return Object.fromEntries(lines.map((line) => [line.replace(/ \S+$/, ''), Number(line.split(' ').at(-1))]));
}

async function readinessOnceIt(status: number) {
  for (;;) {
    const response = await get('/readyz');
    const body = await response.json();
    if (response.status === status) return body;
    await sleep(100);
  }
}

test('health and readiness are open, and metrics need their token', async () => {
  const asked = [get('/healthz'), get('/readyz'), get('/metrics'), get('/metrics', 'wrong'), get('/metrics', TOKEN)];
  expect((await Promise.all(asked)).map(({ status }) => status)).toEqual([200, 200, 401, 401, 200]);
});

test('routes take a trailing slash, and health needs no Host header', async () => {
  const post = (route: string) => fetch(`${server.url}${route}`, { method: 'POST' });
  const asked = [get('/ping/'), get('/healthz/'), post('/api/v1/lineage/'), post('/healthz')];
  expect((await Promise.all(asked)).map(({ status }) => status)).toEqual([200, 200, 401, 404]);
  const socket = connect(Number(new URL(server.url).port), '127.0.0.1');
  socket.write('GET /healthz HTTP/1.0\r\n\r\n');
  expect(await text(socket)).toMatch(/^HTTP\/1.1 200[^]*cache-control: no-store/);
});

test('metrics follow a review, and name no repository', async () => {
  const repository = github.createRepository(PROJECT);
  let during;
  github.intercept(/^POST .*\/issues\/1\/comments/, async () => void (during = await scrape()));
  await server.notify(repository, repository.openPull(BREAKING));
  await server.idle();
  const after = await scrape();
  expect(during).toMatchObject({
    'callisto_queue_depth{state="running"}': 1,
    callisto_time_to_comment_seconds_count: 0,
  });
  expect(after).toMatchObject({
    'callisto_queue_depth{state="running"}': 0,
    'callisto_queue_depth{state="queued"}': 0,
    callisto_queue_oldest_seconds: 0,
    callisto_time_to_comment_seconds_count: 1,
    'callisto_job_attempts_total{ending="done"}': 1,
    'callisto_webhooks_total{status="200"}': 1,
  });
  expect(after.callisto_time_to_comment_seconds_sum).toBeGreaterThan(0);
  expect(Object.keys(after).join()).not.toContain(repository.name);
});

test('a feed that was never read has no lag, rather than a lag of zero', async () => {
  const store = await openStore(dataDir);
  await new Feeds(store).succeeded('airflow', Date.now() - 7_200_000, Date.now());
  await new Feeds(store).failed('snowflake', 'No access');
  await store.destroy();
  const metrics = await scrape();
  expect(Math.floor(metrics['callisto_connector_lag_seconds{feed="airflow"}'] / 3600)).toBe(2);
  expect(Object.keys(metrics)).not.toContain('callisto_connector_lag_seconds{feed="snowflake"}');
  expect(metrics).toMatchObject({
    'callisto_connector_up{feed="airflow"}': 1,
    'callisto_connector_up{feed="snowflake"}': 0,
  });
});

test('a second server on the same data is refused', async () => {
  const second = new AppServer(github, dataDir);
  expect(await second.exited).toBe(2);
  expect(second.stderr).toContain('is running on');
});

// A limit on file size makes every write fail as a full disk does, and needs no privilege.
const onLinux = process.platform === 'linux' ? test : test.skip;
onLinux('with no room to write, a webhook is refused; with room again, nothing is lost', async () => {
  const limitWrites = (bytes: string) => execFileSync('prlimit', [`--pid=${server.pid}`, `--fsize=${bytes}:`]);
  const repository = github.createRepository(PROJECT);
  const [running, refused] = [repository.openPull(BREAKING), repository.openPull({ ...BREAKING, 'a.md': '' })];
  github.intercept(/^GET .*\.git\/info/, () => void limitWrites('0'));
  await server.notify(repository, running);
  expect((await readinessOnceIt(503)).problems).toEqual([expect.stringContaining('The disk is full')]);
  const event = pullRequestEvent(github.origin, repository, refused, 'opened');
  expect(await github.deliveries.send('pull_request', event)).toBe(500);
  await server.until(() => repository.checkRuns[0].status === 'completed');
  expect(repository.checkRuns).toMatchObject([
    { conclusion: 'failure', output: { title: expect.stringMatching(/an error/) } },
  ]);
  expect((await get('/healthz')).status).toBe(200);

  limitWrites('unlimited');
  await readinessOnceIt(200);
  await server.until(() => repository.comments.length === 2);
  await server.idle();
  expect(repository.checkRuns.map(({ output }) => output.title.split('.')[0])).toEqual(['Breaking', 'Breaking']);
});

test('every line of the log is JSON', () => {
  const lines = server.stderr.trim().split('\n');
  expect(lines.length).toBeGreaterThan(2);
  for (const line of lines)
    expect(JSON.parse(line)).toMatchObject({ level: expect.any(Number), msg: expect.any(String) });
});
