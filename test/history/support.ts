import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll } from '@jest/globals';
import { indexCheckout, openHistory, repositoryKeyOf } from '../../src/history/index.js';
import { testWorkspace } from '../support/analyser.js';
import { git, repository, write } from '../support/repository.js';

process.env.CALLISTO_OFFLINE = 'true';

export const ORDERS = 'model.shop.orders';
export const REVENUE = 'model.shop.revenue';

export const orders = (columns: string, rest = '') => ({
  'models/orders.sql': `select ${columns} from {{ source('raw', 'orders') }} ${rest}`,
});

export const PROJECT = {
  'dbt_project.yml': 'name: shop\n',
  'models/sources.yml': 'sources:\n  - name: raw\n    tables: [{ name: orders }, { name: refunds }]\n',
  ...orders('id, amount as total'),
  'models/revenue.sql': "select sum(total) as revenue from {{ ref('orders') }} where id > 0",
};

export const noon = (day: number) => Date.UTC(2026, 2, day, 12);

/** Commits at noon on that day of March. */
export function commitOn(dir: string, day: number, files, message = `Day ${day}`) {
  git(write(dir, files), 'add', '-A');
  const identity = ['-c', 'user.name=finance', '-c', 'user.email=finance@example.com'];
  const env = { PATH: process.env.PATH, GIT_COMMITTER_DATE: new Date(noon(day)).toISOString() };
  execFileSync('git', ['-C', dir, ...identity, 'commit', '-q', '--allow-empty', '-m', message], { env });
  return git(dir, 'rev-parse', 'HEAD');
}

/** One commit a day from 1 March, the first of them with `PROJECT`. */
export function daily(first, ...changes) {
  const dir = repository();
  const shas = [{ ...PROJECT, ...first }, ...changes].map((files, index) => commitOn(dir, index + 1, files));
  return { dir, shas };
}

export const daysOf = (versions) => versions.map(({ commit }) => new Date(commit.time).getUTCDate());

/** One workspace for a test file. */
export function indexing() {
  const shared = {
    workspace: undefined,
    async index(project: string, options = {}) {
      const result = await indexCheckout(shared.workspace, { project, ...options });
      const { store } = shared.workspace;
      return { ...openHistory(store, await repositoryKeyOf(store, project)), result };
    },
  };
  beforeAll(async () => void (shared.workspace = await testWorkspace()));
  afterAll(() => shared.workspace.close());
  return shared;
}
