/** The checks that stand before every route, on routes and pages of the test's own. */
import { once } from 'node:events';
import { createServer, get, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { InputError } from '../../src/errors/index.js';
import { closedGate } from '../../src/web/access/closed.js';
import { loopbackGate } from '../../src/web/access/loopback.js';
import { QUESTIONS_A_MINUTE } from '../../src/web/data-routes.js';
import { listenerOf, siteApp } from '../../src/web/site.js';
import { folder } from '../support/repository.js';
import { Visitor } from '../support/visitor.js';

const TOKEN = 'a1'.repeat(16);
const API = '/api/v1/repositories/shop';
const shop = { id: 'shop', name: 'shop' };
const catalogue = { list: async () => [shop], open: async () => shop };
const root = path.join(
  folder({ 'public/index.html': '<p>page', 'public/app.js': '1', 'private.txt': 'secret' }),
  'public',
);
const failing = (error: Error) => () => Promise.reject(error);
const routes = [
  { method: 'POST', path: '/echo', handle: async ({ body }) => ({ body }) },
  { method: 'GET', path: '/bad-input', handle: failing(new InputError('Name a model.')) },
  { method: 'GET', path: '/bug', handle: failing(new Error('no such file: /srv/callisto')) },
  {
    method: 'GET',
    path: '/stream',
    async stream(_request, send) {
      send({ type: 'step' });
      throw new Error('no such file: /srv/callisto');
    },
  },
];
const servers: Server[] = [];

afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

async function serve(gate = loopbackGate('local')) {
  const logged = [];
  const log = { error: ({ err }) => logged.push(err.message) };
  const server = createServer(listenerOf(siteApp({ catalogue, gate, log }, routes, root))).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}`;
  /** Unlike `fetch`, it sends the path and the Host header as they are. */
  const rawStatus = async (address: string, host = 'localhost') => {
    const [response] = await once(get({ host: '127.0.0.1', port, path: address, headers: { host } }), 'response');
    return response.resume().statusCode;
  };
  return { url, visitor: new Visitor(url), rawStatus, logged };
}

test('without sign-in, only a loopback Host is answered', async () => {
  const { rawStatus } = await serve();
  for (const address of ['/', '/app.js', '/api/v1/session']) {
    for (const host of ['localhost:9', '127.0.0.1', '[::1]:9']) expect(await rawStatus(address, host)).toBe(200);
    for (const host of ['example.com', 'localhost.example.com', '127.0.0.1.example.com:9'])
      expect(await rawStatus(address, host)).toBe(403);
  }
});

test('every page has its own address, and no file outside the bundle has one', async () => {
  const { visitor, rawStatus } = await serve();
  for (const page of ['/', '/r/shop/pulls/3', '/r/shop/runtime/model.shop.orders'])
    expect((await visitor.get(page)).text).toBe('<p>page');
  for (const address of ['/missing.js', '/api/v1/other', '/../private.txt', '/%2e%2e/private.txt', '/..%2fprivate.txt'])
    expect(`${address} ${await rawStatus(address)}`).toMatch(/ 40[04]$/);
});

test('pages, data and errors all carry the content security policy, and data is never cached', async () => {
  const { visitor } = await serve();
  for (const address of ['/', '/api/v1/session', `${API}/bug`, `${API}/stream`, '/api/v1/other']) {
    const { headers } = await visitor.get(address);
    const policy = headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'; script-src 'self'; .*frame-ancestors 'none'/);
    expect(policy).not.toMatch(/unsafe|\*|https?:/);
    expect(headers.get('x-content-type-options')).toBe('nosniff');
    expect(headers.get('cache-control')).toBe(address === '/' ? 'no-cache' : 'no-store');
  }
});

test('bad input is explained, and an error of our own goes only to the log', async () => {
  const { visitor, logged } = await serve();
  expect(await visitor.get(`${API}/bad-input`)).toMatchObject({ status: 400, json: { error: 'Name a model.' } });
  expect(await visitor.get(`${API}/bug`)).toMatchObject({ status: 500, text: expect.not.stringContaining('/srv') });
  expect((await visitor.get(`${API}/stream`)).text).toMatch(
    /^{"type":"step"}\n{"type":"error","error":"Something[^/]*}\n$/,
  );
  expect(logged).toEqual(Array(2).fill('no such file: /srv/callisto'));
});

test('a body must be JSON, and small', async () => {
  const { visitor } = await serve();
  expect((await visitor.post(`${API}/echo`, { a: 1 })).json).toEqual({ body: { a: 1 } });
  expect((await visitor.send('POST', `${API}/echo`, '{', { 'content-type': 'application/json' })).status).toBe(400);
  expect((await visitor.post(`${API}/echo`, 'x'.repeat(256 * 1024))).status).toBe(413);
});

test("each person's questions are limited apart", async () => {
  const { url } = await serve(closedGate({ token: TOKEN }));
  const [eager, other] = [new Visitor(url), new Visitor(url)];
  for (const visitor of [eager, other]) await visitor.post('/auth/token', { token: TOKEN });
  for (let asked = 0; asked < QUESTIONS_A_MINUTE; asked++)
    expect((await eager.post(`${API}/echo`, {})).status).toBe(200);
  const { status, headers } = await eager.post(`${API}/echo`, {});
  expect([status, headers.get('retry-after')]).toEqual([429, expect.stringMatching(/^\d+$/)]);
  expect((await eager.get('/api/v1/session')).status).toBe(200);
  expect((await other.post(`${API}/echo`, {})).status).toBe(200);
});
