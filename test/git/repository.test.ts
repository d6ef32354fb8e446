import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from '@jest/globals';
import { findDefaultBranch, findMergeBase, openRepository, resolveCommit } from '../../src/git/index.js';
import { clone, commit, folder, git, repository } from '../support/repository.js';

function forked() {
  const dir = repository();
  const fork = commit(dir, { a: '1' });
  const main = commit(dir, { a: '2' });
  git(dir, 'switch', '-qc', 'feature', fork);
  const feature = commit(dir, { 'sub/b': '1' });
  git(dir, 'switch', '-q', 'main');
  return { dir, fork, main, feature };
}

test('finds the repository from a folder inside it, and a bare one from its git directory', async () => {
  const dir = repository({ 'sub/a': '1' });
  const bare = clone(dir, '--bare');
  expect(await openRepository(path.join(dir, 'sub'))).toEqual({ root: dir, bare: false, objectFormat: 'sha1' });
  expect(await openRepository(bare)).toEqual({ root: bare, bare: true, objectFormat: 'sha1' });
  await expect(openRepository(folder())).rejects.toThrow('not a git repository');
});

test('finds the commit at which two branches parted', async () => {
  const { dir, fork, main, feature } = forked();
  const opened = await openRepository(dir);
  expect(await resolveCommit(opened, 'feature')).toBe(feature);
  expect(await findMergeBase(opened, main, feature)).toBe(fork);
});

test.each(['nope', '', '--all', '--output=made', '^main', 'main..feature', 'main:a', 'main; touch made', 'a\0b'])(
  '%j is an unknown revision',
  async (revision) => {
    const { dir } = forked();
    await expect(resolveCommit(await openRepository(dir), revision)).rejects.toThrow('Unknown revision');
    expect(fs.existsSync(path.join(dir, 'made'))).toBe(false);
  },
);

test('points at the remote branch when there is no local one', async () => {
  const opened = await openRepository(clone(forked().dir));
  await expect(resolveCommit(opened, 'feature')).rejects.toThrow('Did you mean "origin/feature"?');
});

test('tells unrelated histories from a shallow clone', async () => {
  const { dir, main, feature } = forked();
  const shallow = await openRepository(clone(dir, '--depth=1', '--no-single-branch'));
  await expect(findMergeBase(shallow, main, feature)).rejects.toThrow(/shallow clone.*--unshallow/);
  await expect(resolveCommit(shallow, 'HEAD^')).rejects.toThrow(/shallow clone.*--unshallow/);
  git(dir, 'switch', '-q', '--orphan', 'pages');
  const orphan = commit(dir, { c: '1' });
  await expect(findMergeBase(await openRepository(dir), main, orphan)).rejects.toThrow('unrelated histories');
});

test('says when there are no commits', async () => {
  const opened = await openRepository(repository());
  await expect(resolveCommit(opened, 'HEAD')).rejects.toThrow('no commits');
  await expect(findDefaultBranch(opened)).rejects.toThrow('no commits');
});

test("the default branch is the remote's, then a usual name, and never a guess", async () => {
  const defaultOf = async (dir) => findDefaultBranch(await openRepository(dir));
  const { dir } = forked();
  git(dir, 'switch', '-q', 'feature');
  expect(await defaultOf(dir)).toBe('main');
  expect(await defaultOf(clone(dir))).toBe('origin/feature');
  expect(await defaultOf(clone(dir, '--bare'))).toBe('feature');
  git(dir, 'branch', '-m', 'main', 'production');
  await expect(defaultOf(dir)).rejects.toThrow('--base');
  await expect(defaultOf(clone(dir, '--single-branch', '--branch', 'production'))).rejects.toThrow('--base');
});
