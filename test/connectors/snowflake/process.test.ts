import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { AppServer } from '../../support/app-server.js';
import { MAIN } from '../../support/cli.js';
import { GitHubDouble } from '../../support/github/double.js';
import { folder } from '../../support/repository.js';
import { startSnowflake } from '../../support/snowflake/server.js';

const NODE_OPTIONS = `--import ${new URL('../../support/snowflake/loopback-only.mjs', import.meta.url)}`;

let snowflake;
beforeEach(async () => {
  snowflake = await startSnowflake();
});
afterEach(() => snowflake.stop());

/** The driver's switches are not inherited: the product must set them itself. */
const node = (args: string[], cwd = folder()) =>
  promisify(execFile)(process.execPath, args, {
    cwd,
    env: { ...snowflake.env, NODE_OPTIONS, CALLISTO_DATA_DIR: folder() },
  });

test('the preload records and blocks a connection to any name but 127.0.0.1', async () => {
  const url = snowflake.env.CALLISTO_SNOWFLAKE_URL.replace('127.0.0.1', 'localhost');
  const { stdout, stderr } = await node([
    '-e',
    `http.get('${url}').on('error', ({ message }) => console.log(message))`,
  ]);
  expect([stdout, stderr]).toEqual(['Blocked\n', 'blocked: localhost\n']);
});

test('`callisto sync` contacts nothing but the account, leaves no log, and lists a gap', async () => {
  snowflake.denied.add('views');
  const cwd = folder();
  const { stdout, stderr } = await node([MAIN, 'sync'], cwd);
  expect(stderr).toBe('');
  expect(stdout).toMatch(/^snowflake\/tables: read up to 2/m);
  expect(stdout).toMatch(/^snowflake\/views: gap, nothing read yet\. .*OBJECT_VIEWER/m);
  expect(readdirSync(cwd)).toEqual([]);
});

test('the server syncs by itself, answers meanwhile, and cancels its query when stopped', async () => {
  snowflake.stalled = 'views';
  const github = await GitHubDouble.start();
  const server = await AppServer.start(github, folder(), { ...snowflake.env, NODE_OPTIONS });
  try {
    await server.until(() => snowflake.statements.some((sql) => sql.includes('view_definition')));
    expect(await (await fetch(`${server.url}/ping`)).text()).toBe('PONG');
  } finally {
    expect(await server.stop()).toBe(0);
    await github.stop();
  }
  expect(snowflake.cancelled).toBeGreaterThan(0);
  expect(snowflake.logouts).toBe(1);
  expect(server.stderr).not.toMatch(/blocked|gap/);
});
