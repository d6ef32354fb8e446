import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { AppServer } from '../support/app-server.js';
import { GitHubDouble } from '../support/github/double.js';
import { repositoryEvent } from '../support/github/payloads.js';
import { ADDITIVE, BREAKING, PROJECT } from './project.js';

const dataDir = mkdtempSync(path.join(tmpdir(), 'callisto-serve-'));
const ORDERS = 'models/orders.sql';
let github: GitHubDouble;
let server: AppServer;

beforeAll(async () => {
  github = await GitHubDouble.start();
  server = await AppServer.start(github, dataDir);
});

afterAll(async () => {
  await server?.stop();
  await github.stop();
  rmSync(dataDir, { recursive: true });
});

function open(change, files = {}) {
  const repository = github.createRepository({ ...PROJECT, ...files });
  const pull = repository.openPull(change, { fromFork: true });
  const review = async (action = 'opened', which = pull) => {
    await server.notify(repository, which, action);
    await server.idle();
    return repository.checkRuns.at(-1);
  };
  const send = async (event: string, action: string, subject: object) => {
    await server.deliver(event, repositoryEvent(github.origin, repository, action, { [event]: subject }));
    await server.idle();
    return repository.checkRuns.at(-1);
  };
  return { repository, pull, review, send };
}

test('a breaking rename is annotated, and gets one suggestion that mends it', async () => {
  const { repository, pull, review } = open(BREAKING);
  expect((await review()).annotations).toMatchObject([
    { path: ORDERS, start_line: 3, annotation_level: 'failure' },
    { path: 'models/revenue.sql', start_line: 2 },
  ]);
  const lines = ['-- moved down', ...BREAKING[ORDERS].split('\n')];
  repository.push(pull, { [ORDERS]: lines.join('\n') });
  await review('synchronize');
  expect(repository.reviewComments).toMatchObject([{ path: ORDERS, line: 3 }]);

  const [, replacement] = /```suggestion\n(.*)\n```/.exec(repository.reviewComments[0].body);
  expect(replacement).toBe('  amount as total, amount as gross');
  repository.push(pull, { [ORDERS]: lines.with(3, replacement).join('\n') });
  expect((await review('synchronize')).output.title).toMatch(/^Additive/);
});

test('a rename made in a macro gets no suggestion', async () => {
  const macro = (name: string) => ({ 'macros/m.sql': `{% macro m() %}amount as ${name}{% endmacro %}` });
  const orders = (call: string) => ({ [ORDERS]: PROJECT[ORDERS].replace('amount as total', call) });
  const { repository, review } = open(
    { ...macro('gross'), ...orders('{{m()}}') },
    { ...macro('total'), ...orders('{{ m() }}') },
  );
  expect((await review()).conclusion).toBe('failure');
  expect(repository.reviewComments).toEqual([]);
});

test('sixty readers of a deleted line are annotated once each, though an answer is lost', async () => {
  const readers = Array.from({ length: 59 }, (_, index) => [`models/r${index}.sql`, PROJECT['models/revenue.sql']]);
  const change = { [ORDERS]: `-- two\n-- more\n${PROJECT[ORDERS].replace('amount as total', 'status')}` };
  const { repository, review } = open(change, Object.fromEntries(readers));
  github.intercept(new RegExp(`^PATCH .*/${repository.name}/check-runs`), (perform) => ({ ...perform(), status: 502 }));
  const { annotations, conclusion } = await review();
  expect(conclusion).toBe('failure');
  expect(annotations).toHaveLength(61);
  expect(annotations[0]).toMatchObject({ path: ORDERS, start_line: 5, title: 'total removed' });
});

test('a label acknowledges a break, in the merge queue too, until it is removed', async () => {
  const { repository, pull, review, send } = open(BREAKING);
  pull.labels = ['Intended-Break'];
  expect((await review('labeled')).conclusion).toBe('neutral');
  const [{ body }] = repository.comments;
  expect(body).toContain('**Acknowledged**');

  const group = repository.enqueue(pull);
  const { head_sha } = group;
  expect(await send('merge_group', 'checks_requested', group)).toMatchObject({ head_sha, conclusion: 'neutral' });
  pull.labels = [];
  expect(await send('check_run', 'rerequested', { head_sha })).toMatchObject({ head_sha, conclusion: 'failure' });
  expect(repository.comments).toMatchObject([{ body }]);
  expect((await review('unlabeled')).conclusion).toBe('failure');
});

test.each(['check_run', 'check_suite'])('%s.rerequested reviews a fork again', async (event) => {
  const { repository, pull, send } = open(ADDITIVE);
  const head_sha = repository.headOf(pull);
  expect(await send(event, 'rerequested', { head_sha, pull_requests: [] })).toMatchObject({
    head_sha,
    conclusion: 'success',
  });
});

test("only the base's owners are mentioned, and only when the base asks", async () => {
  const owners = { '.github/CODEOWNERS': '* @acme/data\n/models/revenue.sql @acme/finance\n', CODEOWNERS: '* @unused' };
  const optIn = { '.callisto.yml': 'owners: { mention: true }\n' };
  const change = { ...BREAKING, ...optIn, '.github/CODEOWNERS': '* @intruder' };
  for (const files of [owners, { ...owners, ...optIn }]) {
    const { repository, review } = open(change, files);
    await review();
    const [{ body }] = repository.comments;
    expect(body).toContain('`@acme/finance`');
    expect(body.match(/(?<!`)@[\w/]+/g)).toEqual(files === owners ? null : ['@acme/finance']);
  }
});

test('pull requests that collide warn each other, until one is closed or moves to another base', async () => {
  const { repository, pull, review } = open(BREAKING);
  const reader = repository.openPull({ 'models/tax.sql': "select total * 0.2 as tax from {{ ref('orders') }}" });
  const warnings = () => repository.comments.map(({ body }) => /^- \[`#\d`\]\S+ (.*)/m.exec(body)?.[1]);
  await review();
  await review('opened', reader);
  expect(warnings()).toEqual([
    'starts to read `orders.total` in `tax`, which this pull request removes.',
    'removes `orders.total`, which this pull request starts to read in `tax`.',
  ]);
  expect(repository.checkRuns).toHaveLength(3);

  pull.state = 'closed';
  await review('closed');
  expect(warnings()[1]).toBeUndefined();

  pull.state = 'open';
  await review('reopened');
  expect(warnings()[1]).toContain('removes');
  repository.git('branch', 'release', 'main');
  reader.base = 'release';
  await review('synchronize', reader);
  expect(warnings()).toEqual([undefined, undefined]);
});

test('a webhook larger than GitHub sends is refused', async () => {
  expect(await server.deliver('pull_request', { padding: 'x'.repeat(25 * 1024 * 1024) })).toBe(413);
});
