import { Hono } from 'hono';
import { HttpError } from '../errors.js';
import type { Env, Gate, Viewer } from './gate.js';

/** Any port, as a tunnel may change it. */
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

const OWNER: Viewer = { name: 'local', method: 'local', mayRead: () => Promise.resolve(true) };

/** No sign-in. Another site can point its own name at 127.0.0.1, but the browser then sends that name as the host. */
export function loopbackGate(mode: 'local' | 'example'): Gate {
  const routes = new Hono<Env>().use((context, next) => {
    if (LOOPBACK.test(context.req.header('host') ?? '')) return next();
    throw new HttpError(403, 'This server has no sign-in, so it answers only at localhost or 127.0.0.1.');
  });
  return { mode, signIn: [], routes, viewerOf: () => Promise.resolve(OWNER) };
}
