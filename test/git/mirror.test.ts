import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { mirrorPullRequest } from '../../src/git/mirror.js';
import { GitHubDouble } from '../support/github/double.js';

const dataDir = mkdtempSync(path.join(tmpdir(), 'callisto-mirror-'));
let github: GitHubDouble;
beforeAll(async () => {
  github = await GitHubDouble.start();
});
afterAll(async () => {
  await github.stop();
  rmSync(dataDir, { recursive: true });
});

function mirror({ id, name }, { number, base }, fields = {}) {
  const source = { cloneUrl: `${github.origin}/acme/${name}.git`, token: github.credentials.issueToken() };
  return mirrorPullRequest(dataDir, id, { ...source, number, baseBranch: base, ...fields });
}

test('two pull requests share a new mirror, and a force-push is followed', async () => {
  const repository = github.createRepository({ a: '1' });
  const base = repository.git('rev-parse', 'main');
  const pulls = [repository.openPull({ a: '2' }), repository.openPull({ a: '3' })];
  const mirrored = await Promise.all(pulls.map((pull) => mirror(repository, pull)));
  expect(mirrored).toMatchObject(pulls.map((pull) => ({ base, head: repository.headOf(pull) })));
  expect(readdirSync(path.join(dataDir, 'mirrors'))).toEqual([`${repository.id}.git`]);

  repository.git('update-ref', 'refs/pull/1/head', base);
  const rewritten = repository.push(pulls[0], { a: '4' });
  expect((await mirror(repository, pulls[0])).head).toBe(rewritten);
});

test('jobs that fetch one pull request against different branches each get their own base', async () => {
  const repository = github.createRepository({ a: '1' });
  const pull = repository.openPull({ a: '2' });
  const { base_sha, head_sha, head_ref } = repository.enqueue(pull);
  const queued = { baseBranch: head_ref.replace('refs/heads/', '') };
  const { dir } = await mirror(repository, pull);
  await mirror(repository, pull, queued);
  // Whatever the timing, neither fetch moves the ref that the other job is about to read.
  const tips = repository.git('--git-dir', dir, 'for-each-ref', '--format=%(objectname)').split('\n');
  expect(tips.sort()).toEqual([base_sha, head_sha, repository.headOf(pull)].sort());

  const together = await Promise.all([mirror(repository, pull), mirror(repository, pull, queued)]);
  expect(together.map(({ base }) => base)).toEqual([base_sha, head_sha]);
});

test('a wrong token fails without being repeated in the error', async () => {
  const repository = github.createRepository({ a: '1' });
  const failure = mirror(repository, repository.openPull({ a: '2' }), { token: 'ghs_wrong' });
  await expect(failure).rejects.toThrow(/^git fetch failed(?!.*ghs_wrong)/);
});

test('a local path is not fetched', async () => {
  const repository = github.createRepository({ a: '1' });
  const failure = mirror(repository, repository.openPull({ a: '2' }), { cloneUrl: repository.dir });
  await expect(failure).rejects.toThrow("transport 'file' not allowed");
});
