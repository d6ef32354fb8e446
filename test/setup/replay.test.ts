import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { callisto, callistoJson } from '../support/commands.js';
import { clone, commit, git, repository, write } from '../support/repository.js';
import { ADD_TAX, DOUBLE_AMOUNT, DROP_AMOUNT, SHOP, under } from '../support/shop.js';

const HOUR = 3600;
const START = Date.UTC(2026, 0, 5) / 1000;

/** Runs git as at `hours` after the start. */
const gitAt = (dir: string, hours: number, ...args: string[]) => {
  const date = `${START + hours * HOUR} +0000`;
  const env = { ...process.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  execFileSync('git', ['-c', 'user.name=dev', '-c', 'user.email=dev@example.com', ...args], {
    cwd: dir,
    env,
    stdio: 'pipe',
  });
};
function commitAt(dir: string, hours: number, subject: string, files) {
  git(write(dir, files), 'add', '-A');
  gitAt(dir, hours, 'commit', '-m', subject);
}

/** A pull request of two commits. The first breaks `revenue`, and the second mends it and changes its values. */
function history(land: (dir: string) => void) {
  const dir = repository();
  commitAt(dir, 0, 'Start', SHOP);
  git(dir, 'switch', '-qc', 'topic');
  commitAt(dir, 1, 'Drop amount', DROP_AMOUNT);
  commitAt(dir, 2, 'Double amount', DOUBLE_AMOUNT);
  git(dir, 'switch', '-q', 'main');
  commitAt(dir, 3, 'Add a model (#6)', { 'models/ids.sql': "select id from {{ ref('orders') }}" });
  land(dir);
  commitAt(dir, 5, 'Edit the README (#8)', { 'README.md': 'Hello' });
  return dir;
}

const LANDINGS = {
  merge: (dir) =>
    gitAt(dir, 4, 'merge', '--no-ff', 'topic', '-m', 'Merge pull request #7 from acme/topic\n\nRework amount'),
  squash(dir) {
    git(dir, 'merge', '--squash', 'topic');
    gitAt(dir, 4, 'commit', '-m', 'Rework amount (#7)');
  },
  rebase: (dir) => gitAt(dir, 4, 'cherry-pick', 'main..topic'),
};

const outline = ({ changes }) =>
  changes.map(({ pullRequest, title, commits, impact }) => [pullRequest, title, commits, impact.verdict]);

test.each([
  ['merge', [7, 'Rework amount', 1, 'changes-data']],
  ['squash', [7, 'Rework amount', 1, 'changes-data']],
  ['rebase', [undefined, 'Drop amount', 2, 'changes-data']],
])('a %s is one change, without what was broken only on the way', async (style, expected) => {
  const replay = await callistoJson(history(LANDINGS[style]), ['replay']);
  expect(outline(replay)).toEqual([expected, [6, 'Add a model', 1, 'additive']]);
  expect(replay).toMatchObject({ branch: 'main', skipped: 1, end: 'first-commit' });
  expect(replay.changes[0]).toMatchObject({ time: '2026-01-05T04:00:00.000Z', conclusion: 'neutral' });
  expect(replay.changes[0].impact.models.map(({ id }) => id).sort()).toEqual([
    'model.shop.orders',
    'model.shop.revenue',
  ]);
});

test('direct commits stay apart, however close, and so do rebases at different times', async () => {
  const direct = repository(SHOP);
  for (const files of [ADD_TAX, DROP_AMOUNT]) commitAt(direct, 1, 'Edit', files);
  const rebased = history((dir) => ['topic^', 'topic'].forEach((pick, at) => gitAt(dir, 4 + at, 'cherry-pick', pick)));
  for (const dir of [direct, rebased])
    expect((await callistoJson(dir, ['replay', '--last', '2'])).changes.map(({ commits }) => commits)).toEqual([1, 1]);
});

test('settings that are not committed yet apply, --last stops it, and the checkout is left alone', async () => {
  const dir = write(history(LANDINGS.squash), { '.callisto.yml': 'check: { conclusions: { changes-data: failure } }' });
  const { status, stdout } = await callisto(dir, ['replay', '--last', '1']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/#7 Rework amount\ndev, 2026-01-05\. The check would have ended as failure\.[^]*revenue/);
  expect(stdout).toMatch(/Replayed 1 change on main: 1 changes-data\. Passed over 1 change .* Nothing was posted\.\n$/);
  expect(git(dir, 'status', '--short')).toBe('?? .callisto.yml');
});

test('a project that was added later is replayed from its first commit, and other SQL is passed over', async () => {
  const dir = repository({ 'README.md': '' });
  commit(dir, { 'scripts/old.sql': 'select 1' });
  commit(dir, under('transform', SHOP));
  commit(dir, under('transform', DROP_AMOUNT));
  write(dir, { '.callisto.yml': 'projects: [transform]' });
  const { changes, skipped } = await callistoJson(dir, ['replay']);
  expect([changes.map(({ impact }) => impact.verdict), skipped]).toEqual([['breaking', 'additive'], 1]);
});

test('a title stays text in Markdown and on a terminal', async () => {
  const dir = repository(SHOP);
  commitAt(dir, 1, 'Ping @acme/all <b> \x1b[2J', ADD_TAX);
  expect((await callisto(dir, ['replay', '--format', 'markdown'])).stdout).toMatch(/^## .*Ping `@acme\/all` `<b>`/);
  expect((await callisto(dir, ['replay'])).stdout).not.toContain('\x1b');
});

test('a shallow clone says why there is no more', async () => {
  const dir = clone(history(LANDINGS.merge), '--depth=3');
  expect((await callisto(dir, ['replay'])).stdout).toMatch(/Replayed 1 change on origin\/main.*git fetch --unshallow/);
});

test.each([
  [SHOP, ['--last', '0'], /whole number above 0/],
  [SHOP, ['--branch', 'nope'], /Unknown revision "nope"/],
  [{ ...SHOP, '.callisto.yml': 'projects: [transfrom]' }, [], /transfrom holds no dbt_project\.yml/],
  [{ 'README.md': '' }, [], /holds no dbt_project\.yml/],
])('bad input exits with 2 (%#)', async (files, args, cause) => {
  expect(await callisto(repository(files), ['replay', ...args])).toMatchObject({
    status: 2,
    cause: expect.stringMatching(cause),
  });
});

test("settings in a project's own folder are not previewed, as the App would not read them", async () => {
  const dir = repository(under('transform', SHOP));
  commit(dir, under('transform', DROP_AMOUNT));
  write(dir, { 'transform/.callisto.yml': 'check: { conclusions: { breaking: neutral } }' });
  for (const args of [[], ['--project', 'transform']]) {
    expect(await callisto(dir, ['replay', ...args])).toMatchObject({
      stdout: expect.stringContaining('ended as failure'),
      stderr: expect.stringMatching(/^warning: .*transform\/\.callisto\.yml is not used/),
    });
  }
  expect((await callistoJson(dir, ['replay', '--config', 'transform/.callisto.yml'])).changes[0].conclusion).toBe(
    'neutral',
  );
});
