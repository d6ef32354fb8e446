import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { COMMENT_MARKER } from '../../src/report/index.js';
import { AppServer } from '../support/app-server.js';
import { GitHubDouble } from '../support/github/double.js';
import { pullRequestEvent } from '../support/github/payloads.js';
import { nextId } from '../support/github/routes.js';
import { ADDITIVE, BREAKING, CHANGES_DATA, PROJECT, UNDO } from './project.js';

const dataDir = mkdtempSync(path.join(tmpdir(), 'callisto-serve-'));
let github: GitHubDouble;
let server: AppServer;

beforeAll(async () => {
  github = await GitHubDouble.start();
  server = await AppServer.start(github, dataDir, { LOG_LEVEL: 'trace' });
});

afterAll(async () => {
  await server?.stop();
  await github.stop();
  rmSync(dataDir, { recursive: true });
});

function open(change, { files = {}, fromFork = false } = {}) {
  const repository = github.createRepository({ ...PROJECT, ...files });
  const pull = repository.openPull(change, { fromFork });
  const review = async (action = 'opened') => {
    await server.notify(repository, pull, action);
    await server.idle();
    return repository.checkRuns.at(-1);
  };
  return { repository, pull, review };
}

const commentWrites = ({ name }) =>
  github.requests.filter((line) => new RegExp(`^(POST|PATCH) .*/${name}/issues/`).test(line)).length;

test('one comment follows the pull request, and each head gets a check run', async () => {
  const { repository, pull, review } = open(CHANGES_DATA);
  const firstHead = repository.headOf(pull);
  expect(await review()).toMatchObject({
    head_sha: firstHead,
    history: ['in_progress', 'completed'],
    conclusion: 'neutral',
    output: { title: 'Changes data. Reaches 1 downstream model.' },
  });
  const [{ id, body }] = repository.comments;
  expect(body).toMatch(/^\+ amount - discount/m);
  expect(body).toContain(`${github.origin}/acme/${repository.name}/blob/${firstHead}/models/orders.sql#L3`);

  const secondHead = repository.push(pull, BREAKING);
  expect(await review('synchronize')).toMatchObject({ head_sha: secondHead, conclusion: 'failure' });
  expect(repository.comments).toMatchObject([{ id, body: expect.stringContaining('`revenue` fails to build') }]);

  await review('reopened');
  await review('ready_for_review');
  expect(repository.checkRuns).toHaveLength(4);
  expect(commentWrites(repository)).toBe(2);
});

test('a bad signature is refused and queues nothing', async () => {
  const { repository, pull } = open(BREAKING);
  const jobs = server.jobStates();
  const event = pullRequestEvent(github.origin, repository, pull, 'opened');
  expect(await server.deliver('pull_request', event, { secret: 'development' })).toBe(400);
  expect(server.jobStates()).toEqual(jobs);
});

test('a delivery that arrives twice is worked once', async () => {
  const { repository, pull } = open(ADDITIVE);
  for (let times = 0; times < 2; times++) {
    const event = pullRequestEvent(github.origin, repository, pull, 'opened');
    expect(await server.deliver('pull_request', event, { id: 'same' })).toBe(200);
    await server.idle();
  }
  expect(repository.checkRuns).toMatchObject([{ conclusion: 'success' }]);
});

test('a fork is reviewed against its merge base, not against what was merged since', async () => {
  const { repository, review } = open(ADDITIVE, { fromFork: true });
  repository.commit('refs/heads/main', { 'models/revenue.sql': 'select 1 as one' });
  expect((await review()).output.title).toMatch(/^Additive\./);
  expect(repository.comments).toHaveLength(1);
});

test('a change outside dbt passes with no comment', async () => {
  const repository = github.createRepository(
    Object.fromEntries(Object.entries(PROJECT).map(([file, text]) => [`transform/${file}`, text])),
  );
  await server.notify(repository, repository.openPull({ 'app/main.py': 'print(1)\n' }));
  await server.idle();
  expect(repository.checkRuns).toMatchObject([{ conclusion: 'success', output: { title: 'No dbt project changed' } }]);
  expect(repository.comments).toEqual([]);
});

test('a report is withdrawn when a push undoes the change', async () => {
  const { repository, pull, review } = open(BREAKING);
  await review();
  repository.push(pull, UNDO);
  expect((await review('synchronize')).conclusion).toBe('success');
  expect(repository.comments).toMatchObject([{ body: expect.stringContaining('changes no dbt project') }]);
});

test('settings come from the base, whatever the pull request says', async () => {
  const settings = (conclusion: string) => ({
    '.callisto.yml': `check:\n  conclusions:\n    changes-data: ${conclusion}\n`,
  });
  const { review } = open({ ...CHANGES_DATA, ...settings('success') }, { files: settings('failure') });
  expect(await review()).toMatchObject({
    conclusion: 'failure',
    output: { title: expect.stringMatching(/^Changes data/) },
  });
});

test('bad settings complete the check with the file and line', async () => {
  const { review } = open(ADDITIVE, { files: { '.callisto.yml': 'vars: {}\ndialekt: snowflake\n' } });
  const { conclusion, output } = await review();
  expect(conclusion).toBe('neutral');
  expect(output.summary).toMatch(/\.callisto\.yml:2.*dialekt/);
});

test("our comment is found on a later page, past a user's copy of the marker", async () => {
  const { repository, pull, review } = open(CHANGES_DATA);
  const forged = `${COMMENT_MARKER}\nAll safe.`;
  for (let count = 0; count < 230; count++) {
    repository.comments.push({
      id: nextId(),
      issue: pull.number,
      user: { login: 'visitor', type: 'User' },
      body: forged,
    });
  }
  await review();
  repository.push(pull, BREAKING);
  await review('synchronize');
  expect(repository.comments.map(({ body }) => body)).toEqual([
    ...Array(230).fill(forged),
    expect.stringContaining('**Breaking.**'),
  ]);
});

test('nothing is posted for a head that was replaced during its review', async () => {
  const { repository, pull, review } = open(BREAKING);
  github.intercept(new RegExp(`^GET .*/${repository.name}/issues/`), async () => {
    repository.push(pull, ADDITIVE);
    await server.notify(repository, pull, 'synchronize');
  });
  await review();
  expect(repository.checkRuns.map(({ conclusion }) => conclusion)).toEqual(['cancelled', 'success']);
  expect(commentWrites(repository)).toBe(1);
  expect(repository.comments[0].body).toContain('**Additive.**');
});

test('a late delivery for an old head reviews the current one', async () => {
  const { repository, pull } = open(BREAKING);
  const late = pullRequestEvent(github.origin, repository, pull, 'opened');
  const head = repository.push(pull, ADDITIVE);
  await server.deliver('pull_request', late);
  await server.idle();
  expect(repository.checkRuns).toMatchObject([{ head_sha: head, conclusion: 'success' }]);
});

test('an edit is reviewed only when it changes the base branch', async () => {
  const { repository, pull } = open(ADDITIVE);
  const event = pullRequestEvent(github.origin, repository, pull, 'edited');
  for (const changes of [{ title: { from: 'Draft' } }, { base: { ref: { from: 'release' } } }]) {
    await server.deliver('pull_request', { ...event, changes });
    await server.idle();
    expect(repository.checkRuns).toHaveLength('base' in changes ? 1 : 0);
  }
});

test('writes whose answers are lost are not repeated', async () => {
  const { repository, review } = open(CHANGES_DATA);
  for (const route of ['check-runs', 'issues/1/comments']) {
    github.intercept(new RegExp(`^POST .*/${repository.name}/${route}`), (perform) => ({ ...perform(), status: 502 }));
  }
  await review();
  expect(repository.checkRuns).toMatchObject([{ status: 'completed', conclusion: 'neutral' }]);
  expect(repository.comments).toHaveLength(1);
});

test('a token revoked during a review is replaced', async () => {
  const { repository, review } = open(ADDITIVE);
  github.intercept(new RegExp(`^GET /acme/${repository.name}.git`), () => github.credentials.tokens.clear());
  await review();
  expect(repository.checkRuns).toMatchObject([{ conclusion: 'success' }]);
});

test('an internal error is retried, then fails the check without naming a path', async () => {
  const { repository, review } = open(ADDITIVE);
  mkdirSync(path.join(dataDir, 'mirrors'), { recursive: true });
  symlinkSync('an unmounted volume', path.join(dataDir, 'mirrors', `${repository.id}.git`));
  const { output } = await review();
  expect(repository.checkRuns).toMatchObject([{ status: 'completed', conclusion: 'failure' }]);
  expect(output.summary).toContain("not a directory, rename '<path>' -> '<path>'");
  expect(repository.comments).toEqual([]);
});

test("no secret reaches the log or a mirror's config", async () => {
  const { repository, review } = open(ADDITIVE);
  await review();
  const written = server.stderr + readFileSync(path.join(dataDir, 'mirrors', `${repository.id}.git`, 'config'), 'utf8');
  const { tokens, webhookSecret, keys } = github.credentials;
  const encoded = [...tokens].map((token) => Buffer.from(`x-access-token:${token}`).toString('base64'));
  expect(written).toContain('Reviewed a pull request');
  for (const secret of [...tokens, ...encoded, webhookSecret, keys.privateKey.split('\n')[3]]) {
    expect(written).not.toContain(secret);
  }
});

test('answers /ping, and 404 elsewhere', async () => {
  expect(await (await fetch(`${server.url}/ping`)).text()).toBe('PONG');
  expect((await fetch(`${server.url}/probot`)).status).toBe(404);
});
