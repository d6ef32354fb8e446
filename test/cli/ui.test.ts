import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test } from '@jest/globals';
import { ADDITIVE, BREAKING, CHANGES_DATA, PROJECT } from '../github/project.js';
import { callisto, MAIN } from '../support/cli.js';
import { folder, git, repository, write } from '../support/repository.js';
import { Visitor } from '../support/visitor.js';

let child: ChildProcess | undefined;

afterEach(() => void child?.kill('SIGKILL'));

async function start(cwd: string, ...args: string[]) {
  const options = ['--port', '0', '--no-open', '--format', 'json', '--data-dir', folder()];
  // HOST is for `serve` alone.
  const env = { ...process.env, HOST: '0.0.0.0' };
  child = spawn(process.execPath, [MAIN, ...args, ...options], { cwd, env, stdio: ['ignore', 'pipe', 'ignore'] });
  const [line] = await once(createInterface(child.stdout), 'line');
  const { url } = JSON.parse(line);
  const visitor = new Visitor(url);
  const listed = async () => (await visitor.get('/api/v1/session')).json.repositories[0];
  while ((await listed()).indexing?.state === 'running') await sleep(50);
  const found = await listed();
  const read = async (rest: string) => (await visitor.get(`/api/v1/repositories/${found.id}${rest}`)).json;
  return { url, listed: found, read };
}

test('ui shows the work tree as it is now, and each merge', async () => {
  const project = repository(PROJECT);
  git(write(project, CHANGES_DATA), 'commit', '-qam', 'Subtract discounts (#12)');
  git(project, 'switch', '-qc', 'rename');
  const { url, read } = await start(write(project, BREAKING), 'ui');
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect((await read('/pulls')).pulls).toMatchObject([
    { id: 'work-tree', state: 'local', base: 'main', branch: 'rename' },
    { id: '12', state: 'merged', title: 'Subtract discounts' },
  ]);
  expect((await read('/pulls/work-tree')).report.headline.tone).toBe('breaking');
  write(project, { 'models/orders.sql': CHANGES_DATA['models/orders.sql'].replace('total', 'total, status') });
  expect((await read('/pulls/work-tree')).report.headline.tone).toBe('additive');
  expect(await read('/pulls/12')).toMatchObject({
    report: { headline: { tone: 'changes-data' } },
    notes: [expect.stringContaining('after the merge')],
  });
  expect((await read('/pulls')).pulls.map(({ latest }) => latest?.headline.tone)).toEqual([undefined, 'changes-data']);

  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('ui works outside git, without a history', async () => {
  const { listed, read } = await start(folder({ ...PROJECT, ...ADDITIVE }), 'ui');
  expect(listed.indexing.state).toBe('unavailable');
  expect((await read('/pulls')).total).toBe(0);
  expect(await read('/coverage')).toMatchObject({
    models: { total: 2 },
    notes: [expect.stringContaining('work tree')],
  });
});

test("demo --web shows the example's pull request and its coverage", async () => {
  const { read } = await start(folder(), 'demo', '--web');
  const [open] = (await read('/pulls?state=open')).pulls;
  expect(open.latest.headline.reach).toContain('Scans 4× the bytes');
  const { consumers } = (await read(`/pulls/${open.id}`)).report.sections;
  expect(consumers.filter(({ inferred }) => inferred).map(({ name }) => name)).toEqual(['orders_to_crm']);
  expect(consumers).toHaveLength(4);
  const { namespaces } = await read('/coverage');
  expect(namespaces.filter(({ mapped }) => !mapped).map(({ name }) => name)).toEqual(['legacy_reporting']);
});

test.each([
  [['ui', '--port', 'eighty'], 'whole number'],
  [['ui', '--project', 'nowhere', '--no-open'], 'is not a folder'],
  [['demo', '--port', '4747'], 'Add --web'],
])('%j exits with 2 and the cause', (args, cause) => {
  expect(callisto(folder(), args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});
