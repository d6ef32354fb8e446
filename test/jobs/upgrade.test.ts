import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { BREAKING, PROJECT } from '../github/project.js';
import { databaseIn, dataOfFormat, valuesOf, withSqlite } from '../maintenance/support.js';
import { AppServer } from '../support/app-server.js';
import { APP } from '../support/github/credentials.js';
import { GitHubDouble } from '../support/github/double.js';
import { nextId } from '../support/github/routes.js';
import { SlackDouble } from '../support/slack-double.js';

let github: GitHubDouble;
let slack: SlackDouble;
beforeAll(async () => void ([github, slack] = await Promise.all([GitHubDouble.start(), SlackDouble.start()])));
afterAll(() => Promise.all([github.stop(), slack.stop()]));

test.each(['0008-pulls', '0009-marks'])('every sort of job that format %s had queued runs', async (format) => {
  const repository = github.createRepository(PROJECT);
  const [pull, rerun] = [repository.openPull(BREAKING), repository.openPull({ 'notes.md': '' })];
  const group = repository.enqueue(rerun);
  const comment = { id: nextId(), issue: 1, user: { login: 'maintainer', type: 'User' as const }, body: '@callisto' };
  repository.comments.push(comment);
  repository.permissions.set('maintainer', 'write');

  // The payloads as those releases wrote them.
  const { id: repositoryId, name: repo } = repository;
  const cloneUrl = `${github.origin}/acme/${repo}.git`;
  const address = { installationId: APP.installationId, repositoryId, owner: 'acme', repo };
  const hosted = { ...address, cloneUrl };
  const turn = (id: string) => ({ id, person: id, thread: id, isOverLimit: false });
  const branch = group.head_ref.replace('refs/heads/', '');
  const question = { commentId: comment.id, login: 'maintainer', text: 'who reads orders.id?' };
  const queued = [
    ['review', { ...hosted, number: 1, announced: repository.headOf(pull) }],
    ['review', { ...hosted, number: 2, group: { branch, headSha: group.head_sha, baseSha: group.base_sha } }],
    ['rerun', { ...hosted, rerun: repository.headOf(rerun) }],
    ['details', { ...hosted, details: 1 }],
    ['index', { ...address, index: { cloneUrl, branch: 'main' } }],
    ['index', { ...address, index: {} }],
    ['github-question', { ...hosted, number: 1, question, turn: turn('github') }],
    ['slack-question', { slack: { channel: 'C1', threadTs: format, text: 'help' }, turn: turn('slack') }],
  ] as const;
  const dataDir = dataOfFormat(format);
  withSqlite(databaseIn(dataDir), (db) => {
    db.exec("delete from jobs where state = 'queued'");
    const insert = db.prepare(
      "insert into jobs (delivery, lane, payload, state, attempts, created_at, due_at) values (?, ?, ?, 'queued', 0, ?, 0)",
    );
    queued.forEach(([, job], index) => insert.run(`old ${index}`, `old ${index}`, JSON.stringify(job), Date.now()));
    // An answer that was worded, and not yet sent, while every channel was allowed.
    db.exec(`update jobs set checkpoint = '{"reply":{"text":"acme/private","blocks":[]}}' where delivery = 'old 7'`);
  });

  const server = await AppServer.start(github, dataDir, slack.env('http'));
  await server.idle().finally(() => server.stop());
  const column = (name: string) =>
    valuesOf(databaseIn(dataDir), `select ${name} from jobs where delivery glob 'old [0-9]' order by id`);
  expect(column('kind')).toEqual(queued.map(([kind]) => kind));
  expect(column('repository_id')).toEqual([...Array(7).fill(repositoryId), null]);
  expect(column('state')).toEqual(queued.map(() => 'done'));
  expect(Object.fromEntries(repository.checkRuns.map(({ head_sha, conclusion }) => [head_sha, conclusion]))).toEqual({
    [repository.headOf(pull)]: 'failure',
    [repository.headOf(rerun)]: 'success',
    [group.head_sha]: 'success',
  });
  expect(server.stderr).toContain('Indexed history');
  expect(repository.comments.filter(({ body }) => body.includes(`callisto:answer ${comment.id}`))).toHaveLength(1);
  // No channel is listed, which is the default.
  expect(slack.messages.filter(({ thread_ts }) => thread_ts === format)).toMatchObject([
    { text: expect.stringContaining('adds `C1` to `CALLISTO_SLACK_CHANNELS`') },
  ]);
});
