import fs from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { reviewToPost } from '../../src/github/review-to-post.js';
import { testWorkspace } from '../support/analyser.js';
import { clone, commit, type Files, folder, git, repository, write } from '../support/repository.js';
import { checkoutImpact, checkoutLineage, reviewChange } from '../support/review.js';
import { startHost, tarball } from './host.js';

const workspace = await testWorkspace();
afterAll(() => workspace.close());

let host: Awaited<ReturnType<typeof startHost>>;
let dataDir: string;
beforeEach(async () => {
  host = await startHost();
  dataDir = folder();
  Object.assign(process.env, { CALLISTO_HUB_URL: host.url, CALLISTO_OFFLINE: 'false' });
  const rates = { '1.0.0': 1, '1.9.0': 19, '1.10.0': 110, '1.11.0-b1': 111, '2.0.0': 2 };
  host.publish('acme/tax', Object.fromEntries(Object.entries(rates).map(([version, rate]) => [version, tax(rate)])));
});
afterEach(() => {
  host.close();
  jest.restoreAllMocks();
  process.env.CALLISTO_OFFLINE = 'true';
});

const tax = (rate: number, dir = '.'): Files => ({
  [`${dir}/dbt_project.yml`]: 'name: tax',
  [`${dir}/macros/rate.sql`]: `{% macro rate() %}${rate}{% endmacro %}`,
});
const declare = (...packages: object[]) => ({ 'packages.yml': JSON.stringify({ packages }) });
const lock = (...packages: object[]) => ({ 'package-lock.yml': JSON.stringify({ packages }) });
const hub = (version: string | string[], extra = {}) => ({ package: 'acme/tax', version, ...extra });
const SHOP = {
  '.gitignore': 'dbt_packages',
  'dbt_project.yml': 'name: shop',
  'models/taxed.sql': 'select {{ tax.rate() }} as rate',
  'models/plain.sql': 'select 1 as id',
};

async function lineage(files: Files) {
  const project = folder({ ...SHOP, ...files });
  const { assets, problems } = await checkoutLineage({ ...workspace, dataDir }, { project, sql: true });
  const definition = assets.find(({ id }) => id === 'model.shop.taxed')?.definition;
  const sql = definition?.kind === 'query' ? definition.full.sql : '';
  const degraded = assets.filter((asset) => asset.problems.length > 0).map(({ id }) => id);
  return { rate: Number(/select (\d+) as/.exec(sql)?.[1]), degraded, said: problems.map((p) => p.message).join() };
}

function change(base: Files, head: Files) {
  const dir = repository({ ...SHOP, ...base });
  git(dir, 'checkout', '-q', '-b', 'feature');
  commit(dir, head);
  return dir;
}

async function review(dir: string, token = 'none') {
  const request = { base: 'main', head: 'feature', cloneUrl: `${host.url}/shop.git`, credentials: { token } };
  const result = await reviewChange({ ...workspace, dataDir }, { ...request, repository: clone(dir, '--bare') });
  if (result.kind !== 'reviewed') throw new Error('Not reviewed');
  return result.impact;
}

const RATE_CHANGED = { verdict: 'changes-data', problems: [], models: [{ id: 'model.shop.taxed', values: ['rate'] }] };
const ONE_X = ['>=1.0.0', '<2.0.0'];

test.each([
  ['the newest release in range', declare(hub(ONE_X)), 110],
  ['a prerelease on request', declare(hub(ONE_X, { install_prerelease: true })), 111],
  ['the locked version', { ...declare(hub(ONE_X)), ...lock(hub('1.0.0')) }, 1],
  ['the declared version over an outdated lock', { ...declare(hub('2.0.0')), ...lock(hub('1.0.0')) }, 2],
  ['what another package narrows it to', declare(hub(ONE_X), { package: 'acme/vat', version: '1.0.0' }), 19],
  ['a renamed package', declare({ package: 'old/tax', version: '2.0.0' }), 2],
])('takes %s', async (_, files, rate) => {
  host.publish('acme/vat', { '1.0.0': { 'dbt_project.yml': 'name: vat', ...declare(hub('<1.10.0')) } });
  host.publish('old/tax', {}, { redirectnamespace: 'acme' });
  expect(await lineage(files)).toEqual({ rate, degraded: [], said: '' });
});

test('the cache serves offline, and an old list of versions serves when the hub is down', async () => {
  await lineage(declare(hub(ONE_X)));
  host.requests.length = 0;
  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000);
  process.env.CALLISTO_OFFLINE = 'true';
  expect([(await lineage(declare(hub(ONE_X)))).rate, host.requests]).toEqual([110, []]);
  process.env.CALLISTO_OFFLINE = 'false';
  host.pages.clear();
  expect([(await lineage(declare(hub(ONE_X)))).rate, host.requests]).toEqual([110, ['/api/v1/acme/tax.json']]);
});

test.each([
  ['packages.yml', declare(hub('1.0.0')), declare(hub('2.0.0'))],
  ['the lock file', { ...declare(hub(ONE_X)), ...lock(hub('1.0.0')) }, lock(hub('1.9.0'))],
  ['packages.yml, leaving the lock behind', { ...declare(hub('1.0.0')), ...lock(hub('1.0.0')) }, declare(hub(ONE_X))],
])('a bump in %s is found through what it renders', async (_, base, head) => {
  expect(await review(change(base, head))).toMatchObject(RATE_CHANGED);
});

test('with one version installed, a bump is unknown offline and found online', async () => {
  const project = write(change(declare(hub('1.0.0')), declare(hub('2.0.0'))), tax(2, 'dbt_packages/tax'));
  const impact = () => checkoutImpact({ ...workspace, dataDir }, { project, base: 'main' });
  process.env.CALLISTO_OFFLINE = 'true';
  const problems = [{ code: 'package-change', message: expect.stringContaining('acme/tax') }];
  expect(await impact()).toMatchObject({ verdict: 'unknown', problems });
  expect(host.requests).toEqual([]);
  process.env.CALLISTO_OFFLINE = 'false';
  expect(await impact()).toMatchObject(RATE_CHANGED);
});

test('git packages come by tag, branch or commit, from a subdirectory', async () => {
  const dir = repository(tax(1, 'pkg'));
  git(dir, 'tag', '-a', '-m', 'one', 'v1');
  const second = commit(dir, tax(2, 'pkg'));
  commit(dir, tax(3, 'pkg'));
  host.repositories.set('tax.git', { dir });
  const at = (revision?: string) => declare({ git: `${host.url}/tax.git`, revision, subdirectory: 'pkg' });
  const rates = [];
  for (const revision of ['v1', second, 'main', undefined]) rates.push((await lineage(at(revision))).rate);
  expect(rates).toEqual([1, 2, 3, 3]);
});

test.each([
  ['hub', 503, true],
  ['hub', 429, true],
  ['hub', 'closed', true],
  ['hub', 404, false],
  ['git', 502, true],
  ['git', 'closed', true],
  ['git', 401, false],
  ['git', 404, false],
])('for a %s package, whether %s is an outage is %s', async (kind, status, isOutage) => {
  const dir = change(declare(kind === 'hub' ? hub('1.0.0') : { git: `${host.url}/tax.git` }), {
    'models/plain.sql': 'select 2 as id',
  });
  if (status === 'closed') host.close();
  else host.outage.status = status;
  const review = reviewToPost({ ...workspace, dataDir }, { repository: dir, base: 'main', head: 'feature' });
  expect(
    await review.then(
      ({ kind }) => kind,
      ({ name }) => name,
    ),
  ).toBe(isOutage ? 'TransientError' : 'reviewed');
});

test('a change outside dbt does not wait for an outage to end', async () => {
  const dir = change(declare(hub('1.0.0')), { 'README.md': 'Hello' });
  host.outage.status = 503;
  const review = reviewToPost({ ...workspace, dataDir }, { repository: dir, base: 'main', head: 'feature' });
  expect(await review).toEqual({ kind: 'no-dbt-change' });
});

test('a private package comes only where the base declares it, cached or not', async () => {
  const dir = repository(tax(1));
  git(dir, 'tag', 'v1');
  commit(dir, tax(2));
  host.repositories.set('tax.git', { dir, token: 's3cret' });
  const at = (revision: string) => declare({ private: 'tax', revision });
  expect(await review(change(at('v1'), at('main')), 's3cret')).toMatchObject(RATE_CHANGED);

  const refused = expect.objectContaining({ code: 'package-change' });
  expect((await review(change({}, at('v1')), 's3cret')).problems).toContainEqual(refused);
  expect((await review(change(at('v1'), at('main')), 'another')).problems).toContainEqual(refused);
  const cache = path.join(dataDir, 'packages');
  const kept = fs.readdirSync(cache).map((file) => fs.readFileSync(path.join(cache, file), 'utf8'));
  expect(kept.join()).not.toContain('s3cret');
});

test('what the rules forbid is refused by name, and degrades only its users', async () => {
  const unlisted = await startHost();
  host.pages.set('/moved', (response) => response.writeHead(302, { location: unlisted.url }).end());
  host.pages.set('/escape', (response) => response.end(tarball(tax(1), 'release/../..')));
  host.pages.set('/large', (response) => response.end(Buffer.alloc(65 * 2 ** 20)));
  const cases = [
    [{ git: `${unlisted.url}/tax.git` }, 'not an allowed host'],
    [{ tarball: `${host.url}/moved` }, 'not an allowed host'],
    [{ tarball: `${host.url}/escape` }, 'leaves the package'],
    [{ tarball: `${host.url}/large` }, 'limit of 64 MB'],
    [{ git: `file://${repository(tax(1))}` }, 'must start with https://'],
    [hub('3.0.0'), 'acme/tax is not installed: the hub has no version that matches 3.0.0'],
  ] as const;
  try {
    for (const [entry, reason] of cases) {
      const expected = { degraded: ['model.shop.taxed'], said: expect.stringContaining(reason) };
      expect(await lineage(declare(entry))).toMatchObject(expected);
    }
    expect(unlisted.requests).toEqual([]);
  } finally {
    unlisted.close();
  }
});
