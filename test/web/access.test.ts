import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { apiRoutes } from '../../src/web/api/index.js';
import { ADDITIVE, PROJECT } from '../github/project.js';
import { AppServer } from '../support/app-server.js';
import { ClosedSite } from '../support/closed-site.js';
import type { HostedRepository } from '../support/github/repository.js';
import { folder } from '../support/repository.js';
import { Visitor } from '../support/visitor.js';

const INGEST_TOKEN = 'the token that every pipeline holds';
let site: ClosedSite;
let payroll: HostedRepository;
let open: HostedRepository;
let reader: Visitor;

beforeAll(async () => {
  site = await ClosedSite.start({ CALLISTO_INGEST_TOKEN: INGEST_TOKEN });
  const files = { ...PROJECT, 'models/salaries.sql': 'select 1 as base_pay' };
  payroll = await site.addRepository(files, { 'models/salaries.sql': 'select 2 as base_pay' });
  payroll.permissions.set('payroll', 'read');
  open = await site.addRepository(PROJECT, ADDITIVE, { isPublic: true });
  open.permissions.set('reader', 'read').set('maintainer', 'write');
  reader = await signedIn('reader');
});

afterAll(() => site?.stop());

async function signedIn(login: string) {
  site.github.signIns.login = login;
  const visitor = new Visitor(site.url);
  await visitor.signIn();
  return visitor;
}

const at = ({ id }: { id: number }, rest: string) => `/api/v1/repositories/${id}${rest}`;
const sessionOf = async (visitor: Visitor) => (await visitor.get('/api/v1/session')).json;
const namesFor = async (visitor: Visitor) => (await sessionOf(visitor)).repositories.map(({ name }) => name);

describe.each(apiRoutes.map(({ method, path }) => [method, path]))('%s %s', (method, route) => {
  const call = (visitor: Visitor, repository: { id: number }) => {
    const address = at(repository, route.replace(/:\w+/g, '1'));
    return method === 'GET' ? visitor.get(address) : visitor.post(address, {});
  };

  test('refuses without sign-in, whether or not the repository exists', async () => {
    for (const visitor of [new Visitor(site.url), new Visitor(site.url, { cookie: '__Host-callisto-session=made-up' })])
      for (const repository of [site.repository, open, { id: 1 }])
        expect(await call(visitor, repository)).toMatchObject({ status: 401, json: { error: expect.any(String) } });
  });

  test("treats another's repository as one that does not exist", async () => {
    const missing = await call(reader, { id: 1 });
    expect(missing.status).toBe(404);
    expect(await call(reader, payroll)).toMatchObject({ status: 404, text: missing.text });
    expect((await call(reader, site.repository)).text).not.toBe(missing.text);
  });
});

test('before sign-in, the session names the ways in and no repository', async () => {
  const session = await sessionOf(new Visitor(site.url));
  expect(session).toMatchObject({ mode: 'server', viewer: null, signIn: ['github', 'token'], repositories: [] });
});

describe('sign-in with GitHub', () => {
  test('returns to the page, with a cookie that scripts and other hosts cannot have', async () => {
    site.github.signIns.login = 'reader';
    const visitor = new Visitor(site.url);
    const { location, headers } = await visitor.get(await visitor.authorise('/r/1/lineage?asset=model.shop.orders'));
    expect(location).toBe('/r/1/lineage?asset=model.shop.orders');
    expect(headers.getSetCookie().at(-1)).toMatch(
      /^__Host-callisto-session=[\w-]{43}; Max-Age=28800; Path=\/; HttpOnly; Secure; SameSite=Lax$/,
    );
    expect((await sessionOf(visitor)).viewer).toEqual({ name: 'reader', method: 'github' });
  });

  test("one repository's readers see nothing of another's", async () => {
    const clerk = await signedIn('payroll');
    expect(await namesFor(reader)).toEqual([`acme/${site.repository.name}`]);
    expect(await namesFor(clerk)).toEqual([`acme/${payroll.name}`]);
    for (const rest of ['/pulls', '/pulls/1', '/coverage']) {
      expect((await clerk.get(at(payroll, rest))).text).toContain('salaries');
      expect(await reader.get(at(site.repository, rest))).toMatchObject({
        status: 200,
        text: expect.not.stringContaining('salaries'),
      });
    }
    const theirs = payroll.headOf(payroll.pulls.get(1));
    expect((await reader.get(at(site.repository, `/pulls/1?report=${theirs}`))).status).toBe(404);
  });

  test("a model's id does not reach its SQL from another repository of the same project name", async () => {
    const clerk = await signedIn('payroll');
    for (const route of ['/asset?asset=', '/lineage?asset=', '/versions?column=base_pay&asset=']) {
      const rest = `${route}model.shop.salaries`;
      expect(await clerk.get(at(payroll, rest))).toMatchObject({
        status: 200,
        text: expect.stringContaining('base_pay'),
      });
      expect(Object.keys((await reader.get(at(site.repository, rest))).json)).toEqual(['error']);
    }
  });

  test('a public repository opens only to those who can write to it', async () => {
    const statuses = [];
    for (const login of ['passer-by', 'reader', 'maintainer'])
      statuses.push((await (await signedIn(login)).get(at(open, '/coverage'))).status);
    expect(statuses).toEqual([404, 404, 200]);
  });

  test('cannot be finished in another browser, with another state, or twice', async () => {
    site.github.signIns.login = 'reader';
    const [starter, other] = [new Visitor(site.url), new Visitor(site.url)];
    const callback = await starter.authorise();
    expect((await other.get(callback)).location).toBe('/?signInError=expired');
    await other.authorise();
    expect((await other.get(callback)).location).toBe('/?signInError=expired');
    expect((await sessionOf(other)).viewer).toBeNull();
    expect((await starter.get(callback)).location).toBe('/');
    expect((await starter.get(callback)).location).toBe('/?signInError=expired');
  });

  test('says when it was cancelled or failed', async () => {
    site.github.signIns.login = undefined;
    expect(await new Visitor(site.url).signIn()).toBe('/?signInError=denied');
    site.github.signIns.login = 'reader';
    site.github.intercept(/access_token$/, () => ({ status: 200, json: { error: 'incorrect_client_credentials' } }));
    expect(await new Visitor(site.url).signIn()).toBe('/?signInError=failed');
    await site.server.until(() => site.server.stderr.includes('incorrect_client_credentials'));
  });

  test("does not follow a redirect with the client's secret", async () => {
    site.github.signIns.login = 'reader';
    site.github.intercept(/access_token$/, () => ({ status: 307, headers: { location: '/elsewhere' } }));
    expect(await new Visitor(site.url).signIn()).toBe('/?signInError=failed');
    expect(site.github.requests).not.toContain('POST /elsewhere');
  });

  test('signing out ends the session, even for a copy of its cookie', async () => {
    const visitor = await signedIn('reader');
    const copy = new Visitor(site.url, { cookie: [...visitor.cookies][0].join('=') });
    expect((await copy.get(at(site.repository, '/pulls'))).status).toBe(200);
    await visitor.post('/auth/sign-out', {});
    expect(visitor.cookies.size).toBe(0);
    expect((await copy.get(at(site.repository, '/pulls'))).status).toBe(401);
  });

  test('leaves no credential in the log or the database', async () => {
    await signedIn('reader');
    const { dataDir, stderr } = site.server;
    const files = readdirSync(dataDir).filter((name) => name.startsWith('callisto.sqlite'));
    const kept = stderr + files.map((name) => readFileSync(path.join(dataDir, name), 'latin1')).join('');
    const { tokens, clientSecret } = site.github.signIns;
    expect([...tokens.keys(), clientSecret, site.token].filter((secret) => kept.includes(secret))).toEqual([]);
  });
});

describe('the token', () => {
  test('opens every repository, to a browser or a program', async () => {
    const browser = new Visitor(site.url);
    expect((await browser.post('/auth/token', { token: ` ${site.token}\n` })).status).toBe(200);
    expect(await namesFor(browser)).toHaveLength(3);
    const program = new Visitor(site.url, { authorization: `Bearer ${site.token}` });
    expect((await program.get(at(payroll, '/pulls'))).json.total).toBe(1);
  });

  test('and the ingest token do not stand for each other', async () => {
    const bearer = (token: string) => new Visitor(site.url, { authorization: `Bearer ${token}` });
    expect((await bearer(INGEST_TOKEN).get(at(payroll, '/pulls'))).status).toBe(401);
    expect((await bearer(site.token).post('/api/v1/lineage', {})).status).toBe(401);
  });

  test('cannot be guessed at for long, and one who tries locks out nobody else', async () => {
    const guesser = new Visitor(site.url, { 'x-forwarded-for': 'guesser' });
    const statuses = [];
    for (const token of [...Array(10).fill('wrong'), site.token])
      statuses.push((await guesser.post('/auth/token', { token })).status);
    expect(statuses).toEqual([...Array(10).fill(401), 429]);
    expect((await new Visitor(site.url).post('/auth/token', { token: site.token })).status).toBe(200);
  });

  test('is refused from a plain HTTP page, which would lose the cookie', async () => {
    const headers = { origin: 'http://callisto.example.com', 'sec-fetch-site': 'same-origin' };
    const { status, json } = await new Visitor(site.url).post('/auth/token', { token: site.token }, headers);
    expect([status, json.error]).toEqual([400, expect.stringContaining('needs HTTPS')]);
  });
});

test.each([
  [403, { 'sec-fetch-site': 'cross-site' }],
  [403, { 'sec-fetch-site': 'same-site' }],
  [403, { origin: 'https://other.example.com' }],
  [403, { origin: 'null' }],
  [415, { 'content-type': 'text/plain' }],
  [415, { 'content-type': 'application/x-www-form-urlencoded' }],
])('a forged POST gets %d, and does nothing: %j', async (status, headers) => {
  const visitor = new Visitor(site.url);
  await visitor.post('/auth/token', { token: site.token });
  expect((await visitor.post('/auth/sign-out', {}, headers)).status).toBe(status);
  expect((await sessionOf(visitor)).viewer).not.toBeNull();
});

test('with no way to sign in, nothing is served, and the server says how to change that', async () => {
  const server = await AppServer.start(site.github, folder());
  try {
    for (const address of ['/', '/api/v1/session', at(site.repository, '/pulls')]) {
      const { status, text } = await new Visitor(server.url).get(address);
      expect([status, text]).toEqual([404, expect.stringMatching(/GITHUB_CLIENT_ID.*CALLISTO_WEB_TOKEN/)]);
    }
    await server.until(() => server.stderr.includes('The web app is off'));
  } finally {
    await server.stop();
  }
});
