import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { AppServer } from '../support/app-server.js';
import { GitHubDouble } from '../support/github/double.js';
import { ADDITIVE, BREAKING, PROJECT } from './project.js';

let github: GitHubDouble;
let server: AppServer;
let dataDir: string;

beforeAll(async () => {
  github = await GitHubDouble.start();
});
afterAll(() => github.stop());
beforeEach(() => {
  dataDir = mkdtempSync(path.join(tmpdir(), 'callisto-serve-'));
});
afterEach(async () => {
  await server.stop();
  rmSync(dataDir, { recursive: true });
});

test.each([
  [{ WEBHOOK_SECRET: undefined }, /WEBHOOK_SECRET must be set.*openssl rand/],
  [{ WEBHOOK_SECRET: 'development' }, /WEBHOOK_SECRET is Probot's public default/],
  [{ WEBHOOK_SECRET: ' ', APP_ID: 'Iv1.abc', PRIVATE_KEY: 'key.pem' }, /WEBHOOK_SECRET.*\n.*APP_ID.*\n.*PRIVATE_KEY/],
])('refuses to start with %j', async (env, message) => {
  server = new AppServer(github, dataDir, env);
  expect(await server.exited).toBe(2);
  expect(server.stderr).toMatch(message);
});

test('refuses a port that is taken', async () => {
  server = new AppServer(github, dataDir, { PORT: new URL(github.origin).port });
  expect(await server.exited).toBe(2);
  expect(server.stderr).toContain('Set HOST and PORT');
});

/** Starts a review, and calls `interrupt` while its check run is in progress. */
async function interruptReview(interrupt: (repository, pull) => Promise<void>) {
  server = await AppServer.start(github, dataDir);
  const repository = github.createRepository(PROJECT);
  const pull = repository.openPull(BREAKING);
  github.intercept(new RegExp(`^GET .*/${repository.name}/issues/`), () => interrupt(repository, pull));
  await server.notify(repository, pull);
  return { repository, status: await server.exited };
}

test('a job that was killed resumes its check run after a restart', async () => {
  const { repository } = await interruptReview(async () => void (await server.stop('SIGKILL')));
  expect(repository.checkRuns).toMatchObject([{ status: 'in_progress' }]);
  server = await AppServer.start(github, dataDir);
  await server.idle();
  expect(repository.checkRuns).toMatchObject([{ status: 'completed', conclusion: 'failure' }]);
  expect(repository.comments).toHaveLength(1);
});

test('a push while the server is down leaves no check in progress', async () => {
  const { repository } = await interruptReview(async (repository, pull) => {
    await server.stop('SIGKILL');
    repository.push(pull, ADDITIVE);
  });
  server = await AppServer.start(github, dataDir);
  await server.idle();
  expect(repository.checkRuns.map(({ conclusion }) => conclusion)).toEqual(['cancelled', 'success']);
});

test('SIGTERM lets the running job finish', async () => {
  const { repository, status } = await interruptReview(async () => {
    void server.stop();
    await server.until(() => server.stderr.includes('Stopping'));
  });
  expect(status).toBe(0);
  expect(repository.checkRuns).toMatchObject([{ status: 'completed' }]);
  expect(server.jobStates()).toEqual(['done']);
});

test('SIGTERM lets a request in progress finish', async () => {
  server = await AppServer.start(github, dataDir);
  const sending = request(`${server.url}/ping`, { method: 'POST', headers: { expect: '100-continue' } });
  const answered = once(sending, 'response');
  await once(sending, 'continue');
  void server.stop();
  await server.until(() => server.stderr.includes('Stopping'));
  sending.end('the rest');
  expect((await answered)[0].resume().statusCode).toBe(200);
  expect(await server.exited).toBe(0);
});
