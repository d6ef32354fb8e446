import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { InputError, messageOf } from '../errors/index.js';
import { loopbackGate } from './access/loopback.js';
import type { Site } from './data-routes.js';
import { listenerOf, siteApp } from './site.js';

export interface LocalSite extends Omit<Site, 'gate'> {
  readonly mode: 'local' | 'example';
}

const HOST = '127.0.0.1';
/** Tried first, so that bookmarks outlast a restart. */
const USUAL_PORT = 4747;

const listen = (server: Server, port: number) => once(server.listen(port, HOST), 'listening');

/** Serves without sign-in, and so only to this machine. */
export async function startLocalServer(site: LocalSite, port?: number): Promise<{ url: string; stop(): void }> {
  const listener = listenerOf(siteApp({ ...site, gate: loopbackGate(site.mode) }));
  const server = createServer((request, response) => void listener(request, response));
  await listen(server, port ?? USUAL_PORT).catch((error: unknown) => {
    if (port === undefined) return listen(server, 0);
    throw new InputError(`Cannot listen on port ${port} (${messageOf(error)}). Give --port another, or leave it out.`);
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}`,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
