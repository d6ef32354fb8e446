import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { manifestFor, readManifest } from '../../src/github/register/manifest.js';
import { APP } from '../support/github/credentials.js';
import { GitHubDouble } from '../support/github/double.js';
import { folder, repository, write } from '../support/repository.js';
import { SHOP } from '../support/shop.js';
import { CLIENT, CODE, offerCredentials, pointingAt } from './registrar.js';
import { run, start } from './support.js';

const SITE = 'https://callisto.acme.test';
const SETUP = ['setup', 'github', '--no-open'];

let github: GitHubDouble;
beforeEach(async () => void (github = await GitHubDouble.start()));
afterEach(() => github.stop());

const unescaped = (html: string) => html.replaceAll(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
const savedIn = (dir: string) => fs.readFileSync(path.join(dir, '.env'), 'utf8');

/** Does what a browser would, up to GitHub's page. `comeBack` is GitHub's redirect. */
async function begin(dir: string, args = ['--url', SITE]) {
  const { address, ended } = start(dir, [...SETUP, ...args], pointingAt(github));
  const html = await (await fetch(await address('stderr'))).text();
  const action = new URL(unescaped(/action="([^"]+)"/.exec(html)[1]));
  const manifest = JSON.parse(unescaped(/name="manifest" value="([^"]+)"/.exec(html)[1]));
  const comeBack = (code = CODE, state = action.searchParams.get('state')) =>
    fetch(`${manifest.redirect_url}?code=${code}&state=${state}`, { redirect: 'manual' });
  return { action, manifest, comeBack, ended };
}

test('it registers the App of app.yml, prints no secret, and the server starts from what it saved', async () => {
  const dir = folder();
  offerCredentials(github);
  const { action, manifest, comeBack, ended } = await begin(dir, ['--org', 'acme', '--url', `${SITE}/`]);
  expect(action.origin + action.pathname).toBe(`${github.origin}/organizations/acme/settings/apps/new`);
  expect(manifest).toEqual({
    ...readManifest(),
    name: 'Callisto acme',
    public: false,
    url: SITE,
    callback_urls: [`${SITE}/auth/github/callback`],
    hook_attributes: { url: `${SITE}/api/github/webhooks` },
    redirect_url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/done$/),
  });

  const install = `${github.origin}/github-apps/${APP.slug}/installations/new`;
  expect((await comeBack()).headers.get('location')).toBe(install);
  const { status, stdout, stderr } = await ended;
  expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining(install) });
  const saved = parseEnv(savedIn(dir));
  expect(saved).toEqual({
    APP_ID: String(APP.id),
    PRIVATE_KEY: btoa(github.credentials.keys.privateKey),
    WEBHOOK_SECRET: github.credentials.webhookSecret,
    GITHUB_CLIENT_ID: CLIENT.id,
    GITHUB_CLIENT_SECRET: CLIENT.secret,
    CALLISTO_PUBLIC_URL: SITE,
    ...pointingAt(github),
  });
  expect(fs.statSync(path.join(dir, '.env')).mode & 0o777).toBe(0o600);
  for (const secret of [saved.PRIVATE_KEY, 'PRIVATE KEY', saved.WEBHOOK_SECRET, CLIENT.secret, CODE])
    expect(stdout + stderr).not.toContain(secret);
  expect(github.requests).toEqual([`POST /api/v3/app-manifests/${CODE}/conversions`]);

  const server = await start(dir, ['serve'], { HOST: '127.0.0.1', PORT: '0' }).address('stdout');
  expect(await (await fetch(`${server}/ping`)).text()).toBe('PONG');
});

test('an existing file keeps its lines and becomes private, and one that git would take is warned of', async () => {
  const before = '# mine\r\nCALLISTO_SYNC_MINUTES=5\r\nAPP_ID=\r\nLOG_LEVEL=warn';
  const dir = write(repository({ 'README.md': '' }), { '.env': before });
  offerCredentials(github);
  const { action, comeBack, ended } = await begin(dir, ['--url', SITE, '--format', 'json']);
  expect(action.pathname).toBe('/settings/apps/new');
  await comeBack();
  const { stdout, stderr } = await ended;
  expect(JSON.parse(stdout)).toMatchObject({ appId: APP.id, envFile: path.join(dir, '.env') });
  expect(stderr).toMatch(/git does not ignore .*\.env/);
  expect(savedIn(dir).startsWith(`${before}\n`)).toBe(true);
  expect(parseEnv(savedIn(dir))).toMatchObject({ APP_ID: String(APP.id), LOG_LEVEL: 'warn' });
  expect(fs.statSync(path.join(dir, '.env')).mode & 0o777).toBe(0o600);
});

test('a wrong state, an outage, a stale code and a file that changed meanwhile lose nothing', async () => {
  const dir = folder();
  github.intercept(/conversions$/, () => ({ status: 502 }));
  offerCredentials(github);
  const { comeBack, ended } = await begin(dir);
  expect((await comeBack(CODE, 'another')).status).toBe(403);
  expect(github.requests).toEqual([]);
  expect(await (await comeBack()).text()).toMatch(/HTTP 502.*Reload/);
  expect(await (await comeBack('stale')).text()).toMatch(/over an hour old/);
  expect(fs.readdirSync(dir)).toEqual([]);

  write(dir, { '.env': 'APP_ID=1\n' });
  expect(await (await comeBack()).text()).toMatch(/APP_ID is already set/);
  expect(savedIn(dir)).toBe('APP_ID=1\n');
  write(dir, { '.env': null });
  // GitHub would refuse the code by now.
  expect((await comeBack()).status).toBe(303);
  expect((await ended).status).toBe(0);
  expect(parseEnv(savedIn(dir)).WEBHOOK_SECRET).toBe(github.credentials.webhookSecret);
});

test('a relay is used only when named, and alone it leaves sign-in off', async () => {
  const dir = folder();
  offerCredentials(github);
  const { manifest, comeBack, ended } = await begin(dir, ['--webhook-url', 'https://relay.test/abc']);
  expect(manifest).toMatchObject({ hook_attributes: { url: 'https://relay.test/abc' }, callback_urls: [] });
  await comeBack();
  expect((await ended).stdout).toContain('have your relay forward');
  expect(savedIn(dir)).not.toMatch(/CLIENT|PUBLIC_URL/);
});

test("a long owner's name is cut to GitHub's limit", () => {
  expect(manifestFor({ org: 'a'.repeat(39), publicUrl: SITE }).name).toHaveLength(34);
});

test.each([
  ['no address', {}, [], {}, /give --url/],
  ['plain HTTP', {}, ['--url', 'http://acme.test'], {}, /--url must be an https address/],
  ['a path', {}, ['--url', `${SITE}/bot`], {}, /no path/],
  ['an address for an organisation', {}, ['--url', SITE, '--org', 'github.com/acme'], {}, /such as acme/],
  ['an address out of reach', {}, ['--url', 'http://localhost:3000'], { GHE_HOST: 'ghe.test' }, /cannot send webhooks/],
  ['two addresses', { '.env': 'CALLISTO_PUBLIC_URL=https://old.test' }, ['--url', SITE], {}, /differs from/],
  ['a saved App', { '.env': 'WEBHOOK_SECRET=keep-this-one' }, ['--url', SITE], {}, /WEBHOOK_SECRET is already set/],
  ['an App in the environment', {}, ['--url', SITE], { APP_ID: '1' }, /APP_ID is already set/],
  ['a dbt project', SHOP, ['--url', SITE], {}, /inside a dbt project.*folder of its own/],
  ['a folder called .env', { '.env/pyvenv.cfg': '' }, ['--url', SITE], {}, /Cannot read .*\.env/],
])('%s is refused before anything is registered', async (_, files, args, env, cause) => {
  const result = await run(folder(files), [...SETUP, ...args], { ...pointingAt(github), ...env });
  expect(result).toMatchObject({ status: 2, stdout: '', cause: expect.stringMatching(cause) });
  expect(result.stderr).not.toContain('keep-this-one');
  expect(github.requests).toEqual([]);
});
