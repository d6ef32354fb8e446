import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { COMMENT_MARKER } from '../../../src/report/index.js';
import { nextId } from '../../support/github/routes.js';
import { git } from '../../support/repository.js';
import { ADDITIVE, BREAKING, CHANGES_DATA, UNDO } from '../project.js';
import { bodies, github, NOT_ACCESSIBLE, opened, requestsTo, WorkflowRun } from './workflow.js';

const CREATING = /^POST .*\/issues\/1\/comments$/;
const LISTING = /^GET .*\/issues\/1\/comments$/;
const READING = /^GET .*\/pulls\/1$/;

const holding = (text: string) => [expect.stringContaining(text)];

test('one comment follows the pull request, and is written only when it differs', async () => {
  const { repository, pull, run, push } = opened(BREAKING);
  expect(await run.postBuilt()).toMatchObject({ status: 0, cause: 'The comment is up to date.' });
  const [{ id, body }] = repository.comments;
  expect(body).toContain(`${github.origin}/acme/${repository.name}/blob/${repository.headOf(pull)}/models/`);
  expect(body.startsWith(run.summary.trim())).toBe(true);
  expect(run.summary).toContain('**Breaking.**');

  await run.post();
  expect(requestsTo(repository, 'PATCH')).toEqual([]);
  await push(CHANGES_DATA).post();
  expect(repository.comments).toMatchObject([{ id, body: expect.stringContaining('**Changes data.**') }]);
  await push(UNDO).post();
  expect(repository.comments).toMatchObject([{ id, body: expect.stringContaining('changes no dbt project') }]);
});

test('a pull request that touches no project gets no comment', async () => {
  const { repository, run } = opened({ 'docs/notes.txt': 'Notes.' });
  const { status, stdout } = await run.post(['--format', 'json', '--fail-on', 'additive']);
  expect([status, JSON.parse(stdout)]).toMatchObject([0, { verdict: 'no-change', notice: 'no-dbt-change' }]);
  expect(repository.comments).toEqual([]);
});

test("a person's copy of the comment and another bot's report are left alone, on any page", async () => {
  const { repository, run, push } = opened(BREAKING);
  await run.post();
  const others = [
    { login: 'analytics', type: 'User', body: repository.comments[0].body } as const,
    { login: 'callisto-app[bot]', type: 'Bot', body: `${COMMENT_MARKER}\nThe App's.` } as const,
    ...Array.from({ length: 100 }, () => ({ login: 'analytics', type: 'User', body: 'Hm.' }) as const),
  ];
  repository.comments.unshift(...others.map(({ body, ...user }) => ({ id: nextId(), issue: 1, user, body })));
  await push(ADDITIVE).post();
  expect(bodies(repository)).toEqual([...others.map(({ body }) => body), ...holding('**Additive.**')]);
});

test("a person's token keeps that person's comment", async () => {
  const { repository, run } = opened(BREAKING);
  const user = { login: 'analytics', type: 'User' } as const;
  repository.comments.push({ id: nextId(), issue: 1, user, body: `${COMMENT_MARKER}\nAn earlier report.` });
  github.intercept(/^GET \/api\/v3\/user$/, () => ({ status: 200, json: user }));
  await run.post();
  expect(repository.comments).toMatchObject([{ user, body: expect.stringContaining('**Breaking.**') }]);
});

test('--fail-on breaking fails after commenting, until the label says that the break is intended', async () => {
  const { repository, pull, run } = opened(BREAKING);
  expect((await run.post(['--fail-on', 'breaking'])).status).toBe(1);
  expect(bodies(repository)).toEqual(holding('add the label `intended-break`'));
  pull.labels.push('Intended-Break');
  expect((await run.post(['--fail-on', 'breaking'])).status).toBe(0);
  expect(bodies(repository)).toEqual(holding('**Acknowledged**'));
  expect((await run.post(['--fail-on', 'changes-data'])).status).toBe(1);
});

test("a run for an earlier commit keeps that commit's verdict, and posts nothing", async () => {
  const { repository, run, push } = opened(BREAKING);
  await push(ADDITIVE).post();
  const { status, stderr } = await run.post(['--fail-on', 'breaking']);
  expect([status, stderr]).toEqual([1, expect.stringContaining('Nothing was posted')]);
  expect(bodies(repository)).toEqual(holding('**Additive.**'));
});

test.each<[string, (opening: ReturnType<typeof opened>) => unknown]>([
  ['closed', ({ pull }) => (pull.state = 'closed')],
  [
    'force-pushed',
    ({ repository, push }) => (repository.git('update-ref', 'refs/pull/1/head', 'main'), push(ADDITIVE)),
  ],
])('a pull request that was %s gets no verdict', async (_, change) => {
  const opening = opened(BREAKING);
  change(opening);
  const { status, stdout } = await opening.run.post(['--format', 'json']);
  expect([status, JSON.parse(stdout), opening.repository.comments]).toEqual([0, { notice: 'superseded' }, []]);
});

test.each<[string, (opening: ReturnType<typeof opened>) => unknown]>([
  ['push', ({ push }) => push(ADDITIVE)],
  ['new base', ({ repository, pull }) => repository.git('branch', (pull.base = 'release'), 'main')],
])('a %s during the wait for a retry stops the comment', async (_, change) => {
  const opening = opened(BREAKING);
  github.intercept(CREATING, () => (change(opening), { status: 502 }));
  expect(await opening.run.post()).toMatchObject({ status: 0, cause: expect.stringContaining('Nothing was posted') });
  expect(opening.repository.comments).toEqual([]);
});

test('outages are retried, and a comment that GitHub took before it failed is not sent twice', async () => {
  const { repository, run } = opened(BREAKING);
  github.intercept(READING, () => ({ status: 503 }), 2);
  github.intercept(/info\/refs$/, () => ({ status: 502 }));
  github.intercept(LISTING, () => ({ status: 500 }));
  github.intercept(CREATING, (perform) => ({ ...perform(), status: 502 }));
  expect((await run.post()).status).toBe(0);
  expect(bodies(repository)).toEqual(holding('**Breaking.**'));
  expect(requestsTo(repository, 'POST /api')).toHaveLength(1);
});

test("both kinds of rate limit are waited out, and neither is taken for a fork's read-only token", async () => {
  const { repository, run } = opened(BREAKING, { fromFork: true });
  const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.floor(Date.now() / 1000)) };
  github.intercept(/^GET \/api\/v3\/user$/, () => ({ status: 403, headers: spent }));
  github.intercept(CREATING, () => ({ status: 403, headers: { 'retry-after': '2' } }));
  const { status, stderr } = await run.post();
  expect([status, stderr.match(/rate limit is reached.*/g)?.length]).toEqual([0, 2]);
  expect(stderr).toContain('Trying again in 2 s.');
  expect(bodies(repository)).toEqual(holding('**Breaking.**'));
});

test.each([
  ['kept failing', { status: 500 }, 5],
  ['rate limit holds for another 3600 s', { status: 429, headers: { 'retry-after': '3600' } }, 1],
  ['pull-requests: write', NOT_ACCESSIBLE, 1],
])('a comment that cannot be posted fails the job, which keeps the report: %s', async (cause, reply, times) => {
  const { repository, run } = opened(BREAKING);
  github.intercept(CREATING, () => reply, times);
  const result = await run.post(['--format', 'markdown']);
  expect(result).toMatchObject({ status: 2, cause: expect.stringContaining(cause) });
  expect([result.stdout, run.summary]).toEqual([...holding('**Breaking.**'), ...holding('**Breaking.**')]);
  expect(repository.comments).toEqual([]);
});

test("with a fork's read-only token the report is in the summary, and the verdict still ends the job", async () => {
  const { run } = opened(BREAKING, { fromFork: true });
  github.intercept(CREATING, () => NOT_ACCESSIBLE, 2);
  expect(await run.post()).toMatchObject({ status: 0, cause: expect.stringContaining('comes from a fork') });
  expect(run.summary).toContain('**Breaking.**');
  expect((await run.post(['--fail-on', 'breaking'])).status).toBe(1);
});

test('a review that fails takes the earlier report down', async () => {
  const { repository, run, push } = opened(ADDITIVE);
  await run.post();
  repository.commit('refs/heads/main', { '.callisto.yml': 'dialect: snowflak' });
  expect(await push(BREAKING).post()).toMatchObject({ status: 2, cause: expect.stringContaining('"snowflake"?') });
  expect(bodies(repository)).toEqual([expect.stringMatching(/\*\*Not analysed\.\*\*[^]*once it is merged/)]);
});

test('a failure that is not about the settings points to the job, and not to them or to a server', async () => {
  const { repository, run, push } = opened(ADDITIVE);
  await run.post();
  const damaged = push(BREAKING).checkOut();
  const tree = git(damaged.workspace, 'rev-parse', 'HEAD^2:models');
  rmSync(path.join(damaged.workspace, '.git/objects', tree.slice(0, 2), tree.slice(2)));
  expect((await damaged.post()).status).toBe(3);
  expect(bodies(repository)).toEqual(holding("The job's log has the details. Re-run the job"));

  github.intercept(new RegExp(`/${repository.name}\\.git/`), () => ({ status: 403 }), Infinity);
  await push(CHANGES_DATA).post();
  expect(bodies(repository)).toEqual([expect.stringMatching(/^(?![^]*Settings)[^]*Cannot fetch/)]);
});

test('a comment event, or --pr, reviews the current head', async () => {
  const { repository, pull, push } = opened(BREAKING);
  await new WorkflowRun(repository, pull, { issue: { number: 1, pull_request: {} } }).post();
  expect(bodies(repository)).toEqual(holding('**Breaking.**'));
  await push(ADDITIVE).post(['--pr', '1'], { GITHUB_EVENT_PATH: undefined });
  expect(bodies(repository)).toEqual(holding('**Additive.**'));
});
