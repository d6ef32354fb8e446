import { type ChildProcess, spawn } from 'node:child_process';
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { BREAKING, PROJECT } from '../../test/github/project.js';
import { APP } from '../../test/support/github/credentials.js';
import { GitHubDouble } from '../../test/support/github/double.js';
import { pullRequestEvent } from '../../test/support/github/payloads.js';
import { commit, git, write } from '../../test/support/repository.js';
import { buildImage } from './image.js';
import { CHECKOUT, type Installation, run, scratch, SHELL_ENV } from './machine.js';

const INSTALL_MS = 20 * 60_000;
const WEB_TOKEN = randomUUID();

function installedAt(bin: string): Installation {
  const env = { PATH: SHELL_ENV.PATH, CALLISTO_DATA_DIR: scratch() };
  return { command: [path.join(bin, 'callisto')], env, serve: ['serve'], healthChecks: [] };
}

function fromTarball(): Installation {
  const dir = scratch();
  const [{ filename }] = JSON.parse(run(['npm', 'pack', '--json', '--pack-destination', dir], { cwd: CHECKOUT }));
  run(['npm', 'install', '--global', '--prefix', dir, `./${filename}`], { cwd: dir });
  return installedAt(path.join(dir, 'bin'));
}

function fromGit(): Installation {
  const dir = write(scratch(), { 'package.json': '{}' });
  run(['npm', 'install', `git+file://${CHECKOUT}`], { cwd: dir });
  return installedAt(path.join(dir, 'node_modules/.bin'));
}

let github: GitHubDouble;
beforeAll(async () => void (github = await GitHubDouble.start()));
afterAll(() => github.stop());

describe.each([
  ['from the tarball', fromTarball],
  ['from a git URL', fromGit],
  ["by the Dockerfile's steps", buildImage],
])('installed %s', (_, install) => {
  let installed: Installation;
  beforeAll(() => void (installed = install()), INSTALL_MS);

  const asInstalled = (env: NodeJS.ProcessEnv = {}, cwd = scratch()) => {
    const { uid, gid } = installed;
    return { cwd, uid, gid, env: { ...installed.env, CALLISTO_OFFLINE: 'true', ...env } };
  };
  const callisto = (args: string[], cwd?: string) => run([...installed.command, ...args], asInstalled({}, cwd));

  function start(args: readonly string[], env: NodeJS.ProcessEnv): ChildProcess {
    const [program, ...first] = installed.command;
    const options = asInstalled({ LOG_LEVEL: 'error', ...env });
    return spawn(program, [...first, ...args], { ...options, stdio: ['ignore', 'pipe', 'inherit'] });
  }

  function brokenProject(): string {
    const dir = scratch();
    git(dir, 'init', '-q', '-b', 'main');
    commit(dir, PROJECT);
    write(dir, BREAKING);
    if (installed.uid) run(['chown', '-R', `${installed.uid}`, dir]);
    return dir;
  }

  test('demo prints its report', () => {
    expect(callisto(['demo'])).toMatch(/Changes data[^]*revenue_daily[^]*4\.0×/);
  });

  test('impact finds a break, with the settings that init writes', () => {
    const dir = brokenProject();
    callisto(['init'], dir);
    expect(fs.readFileSync(path.join(dir, '.callisto.yml'), 'utf8')).toContain('dialect');
    expect(callisto(['impact', '--format', 'markdown'], dir)).toMatch(/\*\*Breaking\.\*\*[^]*`revenue`/);
  });

  test('impact --post comments', async () => {
    const repository = github.createRepository(PROJECT);
    repository.openPull(BREAKING);
    const child = start(['impact', '--post', '--pr', '1'], {
      GITHUB_API_URL: `${github.origin}/api/v3`,
      GITHUB_REPOSITORY: `acme/${repository.name}`,
      GITHUB_TOKEN: github.credentials.issueToken(),
    });
    child.stdout.resume();
    expect(await once(child, 'close')).toEqual([0, null]);
    expect(repository.comments).toMatchObject([{ body: expect.stringContaining('**Breaking.**') }]);
  });

  describe('serve', () => {
    let server: ChildProcess;
    let url: string;
    const get = (file: string) => fetch(url + file, { headers: { authorization: `Bearer ${WEB_TOKEN}` } });

    beforeAll(async () => {
      server = start(installed.serve, {
        APP_ID: String(APP.id),
        PRIVATE_KEY: github.credentials.keys.privateKey,
        WEBHOOK_SECRET: github.credentials.webhookSecret,
        CALLISTO_WEB_TOKEN: WEB_TOKEN,
        GHE_HOST: new URL(github.origin).host,
        GHE_PROTOCOL: 'http',
        HOST: '127.0.0.1',
        PORT: '0',
      });
      const [greeting] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
      url = /http:\S+/.exec(String(greeting))?.[0];
      if (!url) throw new Error(`serve did not start: ${greeting}`);
    });
    afterAll(() => void server?.kill());

    test('passes its health checks', async () => {
      expect([(await get('/healthz')).status, (await get('/readyz')).status]).toEqual([200, 200]);
      for (const check of installed.healthChecks) run(check, asInstalled({ PORT: new URL(url).port }));
    });

    test('has every script, style sheet and font that the web app names', async () => {
      const files = new Set(['/']);
      for (const file of files) {
        const response = await get(file);
        const isPage = response.headers.get('content-type').includes('html');
        expect([file, response.status, isPage]).toEqual([file, 200, file === '/']);
        const named = (await response.text()).matchAll(/(?:src=|href=|from|import\(?|url\()"(\.?\/[\w/.-]+\.\w+)"/g);
        for (const [, address] of named) files.add(new URL(address, url + file).pathname);
      }
      expect(new Set([...files].map((file) => path.extname(file)))).toEqual(
        new Set(['', '.svg', '.css', '.js', '.woff2']),
      );
    });

    test('answers a webhook with a comment', async () => {
      const repository = github.createRepository(PROJECT);
      const body = JSON.stringify(pullRequestEvent(github.origin, repository, repository.openPull(BREAKING), 'opened'));
      const signature = createHmac('sha256', github.credentials.webhookSecret).update(body).digest('hex');
      const headers = {
        'content-type': 'application/json',
        'x-github-event': 'pull_request',
        'x-github-delivery': randomUUID(),
        'x-hub-signature-256': `sha256=${signature}`,
      };
      expect((await fetch(`${url}/api/github/webhooks`, { method: 'POST', headers, body })).status).toBe(200);
      while (repository.checkRuns[0]?.status !== 'completed' && server.exitCode === null) await sleep(100);
      expect(repository.comments).toMatchObject([{ body: expect.stringContaining('**Breaking.**') }]);
    });

    test('stops cleanly on SIGTERM, and is then unhealthy', async () => {
      server.kill('SIGTERM');
      expect(await once(server, 'exit')).toEqual([0, null]);
      for (const check of installed.healthChecks)
        expect(() => run(check, asInstalled({ PORT: new URL(url).port }))).toThrow();
    });
  });
});
