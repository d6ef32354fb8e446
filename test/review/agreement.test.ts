import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { renderCheck } from '../../src/report/index.js';
import { ADDITIVE, BREAKING, CHANGES_DATA, PROJECT } from '../github/project.js';
import { AppServer } from '../support/app-server.js';
import { callistoJson } from '../support/cli.js';
import { GitHubDouble } from '../support/github/double.js';
import { folder } from '../support/repository.js';

let github: GitHubDouble;
let server: AppServer;
beforeAll(async () => {
  github = await GitHubDouble.start();
  server = await AppServer.start(github, folder());
});
afterAll(async () => {
  await server?.stop();
  await github.stop();
});

const BAD_KEY = { '.callisto.yml': 'dialekt: duckdb\n' };
const REFORMATTED = { 'models/revenue.sql': "select sum(total) as revenue from {{ ref('orders') }}" };
const UNSEEN_PACKAGE = { 'packages.yml': 'packages: [{ package: acme/tax, version: 1.0.0 }]' };

test.each([
  ['a bad key in the settings', BAD_KEY, 'unknown', 'neutral'],
  ['a bad key beside a break', { ...BAD_KEY, ...BREAKING }, 'breaking', 'failure'],
  ['a package that cannot be downloaded', UNSEEN_PACKAGE, 'unknown', 'neutral'],
  ['a new formula', CHANGES_DATA, 'changes-data', 'neutral'],
  ['a new column', ADDITIVE, 'additive', 'success'],
  ['a new layout', REFORMATTED, 'no-change', 'success'],
])('the App and the CLI agree on %s', async (_, change, verdict, conclusion) => {
  const repository = github.createRepository(PROJECT);
  const pull = repository.openPull(change);
  await server.notify(repository, pull);
  await server.idle();

  const head = repository.headOf(pull);
  repository.git('switch', '--quiet', 'main');
  const impact = callistoJson(repository.dir, ['impact', '--base', 'main', '--head', head]);
  expect(impact.verdict).toBe(verdict);
  const { title } = renderCheck(impact, impact.compared);
  expect(repository.checkRuns).toMatchObject([{ head_sha: head, conclusion, output: { title } }]);
});
