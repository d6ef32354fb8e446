import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterEach, expect } from '@jest/globals';

const open = new Map();
const others = new Set();
const strayed = [];

// Clients default to public hosts. In a test file that imports this, fetch reaches its doubles and nothing else.
const realFetch = globalThis.fetch;
globalThis.fetch = (address, init) => {
  const { origin } = new URL(address);
  if (open.has(origin) || others.has(origin)) return realFetch(address, init);
  strayed.push(address);
  return Promise.reject(new Error(`${address} is not a double`));
};

afterEach(() => {
  for (const server of open.values()) server.close().closeAllConnections();
  open.clear();
  others.clear();
  expect(strayed.splice(0)).toEqual([]);
});

/** Counts a server of another kind, which this test started on loopback, among its doubles. Returns its address. */
export function asDouble(url: string): string {
  expect(new URL(url).hostname).toBe('127.0.0.1');
  others.add(new URL(url).origin);
  return url;
}

/** A JSON API on loopback, for one test. `answer` returns the body, or nothing if it deals with the response itself. */
export async function jsonDouble(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const received = { path: request.url, headers: request.headers, body: await json(request) };
    requests.push(received);
    const body = answer(received, response, requests.length - 1);
    if (body !== undefined) response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  open.set(url, server);
  return { url, requests };
}
