import { expect, test } from '@jest/globals';
import { git, write } from '../../support/repository.js';
import { ADDITIVE, BREAKING, PROJECT } from '../project.js';
import { github, opened, requestsTo, type WorkflowRun } from './workflow.js';

async function reviewed(run: WorkflowRun) {
  const { status, stdout, stderr } = await run.post(['--format', 'json']);
  if (status !== 0) throw new Error(stderr);
  return { ...JSON.parse(stdout), fetched: requestsTo(run.repository, 'GET /acme').length > 0 };
}

test.each([
  ['a whole checkout is read', [], false],
  ['a shallow one is passed over', ['--depth=1'], true],
  ['so is one without blobs', ['--filter=blob:none'], true],
])('%s, and the head is reviewed in place of the test merge', async (_, options, fetched) => {
  const { repository, pull, run } = opened(ADDITIVE);
  const mergeBase = repository.git('rev-parse', 'main');
  repository.commit('refs/heads/main', { 'models/revenue.sql': PROJECT['models/revenue.sql'].replace('sum', 'max') });
  write(run.checkOut(...options).workspace, BREAKING);
  const refs = git(run.workspace, 'for-each-ref');

  expect(await reviewed(run)).toMatchObject({
    verdict: 'additive',
    models: [{ id: 'model.shop.orders', added: ['status'] }],
    compared: { base: 'main', mergeBase, headSha: repository.headOf(pull) },
    fetched,
  });
  expect(git(run.workspace, 'for-each-ref')).toBe(refs);
});

test('a checkout whose base is behind is passed over', async () => {
  const { repository, run } = opened(ADDITIVE);
  run.checkOut();
  repository.commit('refs/heads/main', { 'README.md': 'Newer.' });
  expect(await reviewed(run)).toMatchObject({ verdict: 'additive', fetched: true });
});

test("the base's settings judge the pull request, whatever its own say", async () => {
  const elsewhere = { '.callisto.yml': 'projects: [other]', 'other/dbt_project.yml': 'name: other' };
  const { run } = opened({ ...BREAKING, ...elsewhere });
  expect(await reviewed(run.checkOut())).toMatchObject({ verdict: 'breaking' });
});

test('a fetch that is refused names both ways out', async () => {
  const { repository, run } = opened(BREAKING);
  github.intercept(new RegExp(`/${repository.name}\\.git/`), () => ({ status: 403 }), Infinity);
  expect(await run.post()).toMatchObject({ status: 2, cause: expect.stringMatching(/contents: read.*fetch-depth: 0/) });
});
