import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { MAX_FILE_BYTES } from '../../src/git/content.js';
import { changedFiles, listCommit, listFolder, listWorkTree, openRepository, openTree } from '../../src/git/index.js';
import { clone, commit, folder, git, repository, write } from '../support/repository.js';

const everything = () => true;

async function committed(dir) {
  const opened = await openRepository(dir);
  return openTree(opened, await listCommit(opened, 'HEAD'), everything);
}

async function workTree(dir) {
  const opened = await openRepository(dir);
  return openTree(opened, await listWorkTree(opened), everything);
}

const contents = async (tree) => Object.fromEntries(await tree.read([...tree.files.keys()]));
const unreadable = (reason) => ({ error: expect.stringContaining(reason) });

describe.each([
  ['a commit', (files) => committed(repository(files))],
  ['a bare mirror', (files) => committed(clone(repository(files), '--bare'))],
  ['untracked files', (files) => workTree(write(repository(), files))],
  [
    'a plain folder',
    (files, root = folder(files)) => openTree({ root, objectFormat: 'sha1' }, listFolder(root, '.'), everything),
  ],
])('%s', (_, treeOf) => {
  test('gives the text of files with any name, without a byte-order mark', async () => {
    const files = { 'a b/café\t"x".sql': 'é\r\n', 'line\nbreak': 'x', '--empty': '', long: 'é'.repeat(200_000) };
    expect(await contents(await treeOf({ ...files, bom: '\uFEFFtext' }))).toEqual({ ...files, bom: 'text' });
  });

  test('refuses an oversized or non-UTF-8 file, and reads the rest', async () => {
    const files = { big: Buffer.alloc(MAX_FILE_BYTES + 1, 'x'), latin: Buffer.from('café', 'latin1'), ok: 'ok' };
    expect(await contents(await treeOf(files))).toEqual({
      big: unreadable('32 MB'),
      latin: unreadable('UTF-8'),
      ok: 'ok',
    });
  });

  test('follows links inside the repository, and no others', async () => {
    const outside = path.join(folder({ note: 'private' }), 'note');
    const tree = await treeOf({
      'shared/a': 'a',
      'models/file': { link: '../shared/a' },
      'models/dir': { link: '../shared' },
      'models/chain': { link: 'dir/a' },
      'models/up': { link: '..' },
      'models/loop': { link: 'loop' },
      'models/dangling': { link: 'gone' },
      'models/absolute': { link: outside },
      'models/climbing': { link: `../../${path.basename(path.dirname(outside))}/note` },
    });
    expect(await contents(tree)).toEqual({
      'shared/a': 'a',
      'models/file': 'a',
      'models/dir/a': 'a',
      'models/chain': 'a',
      'models/loop': unreadable('loops'),
      'models/dangling': unreadable('link to nothing'),
      'models/absolute': unreadable('leaves the repository'),
      'models/climbing': unreadable('leaves the repository'),
    });
  });
});

test('refuses links that multiply without bound', async () => {
  const files = { 'd0/a': 'a' };
  for (let i = 1; i < 30; i++) for (const name of 'ab') files[`d${i}/${name}`] = { link: `../d${i - 1}` };
  await expect(committed(repository(files))).rejects.toThrow('too many files');
});

test.each(['sha1', 'sha256'])('the work tree has the %s ids that committing it would give', async (format) => {
  const first = { '.gitignore': 'ignored\n', same: '1', edited: '1', gone: '1', staged: '1', 'dir/deep/a': '1' };
  const dir = repository(first, `--object-format=${format}`);
  const before = await committed(dir);
  git(write(dir, { staged: '2' }), 'add', 'staged');
  write(dir, { same: '1', edited: '2', gone: null, added: '1', ignored: '1', dir: 'now a file' });
  const now = await workTree(dir);
  expect(changedFiles(before.files, now.files).sort()).toEqual([
    'added',
    'dir',
    'dir/deep/a',
    'edited',
    'gone',
    'staged',
  ]);
  commit(dir, {});
  expect(now.files).toEqual((await committed(dir)).files);
});

test('a tracked folder that became a link is not read through it', async () => {
  const dir = write(repository({ 'models/a': 'a' }), { models: { link: folder({ a: 'private' }) } });
  expect(await contents(await workTree(dir))).toEqual({ models: unreadable('leaves the repository') });
});

test('a file saved again after it was hashed is not passed off under its old id', async () => {
  const dir = write(repository(), { a: '1' });
  const tree = await workTree(dir);
  write(dir, { a: '2' });
  expect(await contents(tree)).toEqual({ a: unreadable('changed') });
});

test('submodules are left out', async () => {
  const dir = repository({ a: '1' });
  git(dir, 'update-index', '--add', '--cacheinfo', `160000,${git(dir, 'rev-parse', 'HEAD')},module`);
  git(dir, 'commit', '-qm', 'module');
  expect(await contents(await committed(dir))).toEqual({ a: '1' });
  expect(await contents(await workTree(dir))).toEqual({ a: '1' });
});

test('blobs that a partial clone lacks are named, and not fetched', async () => {
  const source = repository({ a: 'x'.repeat(500), b: 'small', c: 'y'.repeat(500), d: 'tiny' });
  git(source, 'config', 'uploadpack.allowFilter', 'true');
  const tree = await committed(clone(source, '--bare', '--filter=blob:limit=100'));
  expect(await contents(tree)).toEqual({ a: unreadable('absent'), b: 'small', c: unreadable('absent'), d: 'tiny' });
});

test('a Git LFS pointer is not taken for the file', async () => {
  const pointer = 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n';
  expect(await contents(await committed(repository({ 'a.csv': pointer })))).toEqual({ 'a.csv': unreadable('LFS') });
});

test.each(['core.fsmonitor', 'filter.mine.clean', 'filter.mine.process'])('a command in %s is not run', async (key) => {
  const dir = repository({ '.gitattributes': 'a filter=mine\n', a: '1' });
  const ran = path.join(folder(), 'ran');
  // A file as new as the index must be compared by content, which is when git filters it.
  fs.utimesSync(path.join(dir, '.git/index'), 1000, 1000);
  git(dir, 'config', key, `touch ${ran}; false`);
  expect(await contents(await workTree(dir))).toMatchObject({ a: '1' });
  expect(fs.existsSync(ran)).toBe(false);
  try {
    git(dir, 'diff-files');
  } catch {
    // Plain git runs the command, and may then fail because the command does.
  }
  expect(fs.existsSync(ran)).toBe(true);
});
