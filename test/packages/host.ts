import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { create } from 'tar';
import { type Files, folder } from '../support/repository.js';

export function tarball(files: Files, prefix = 'release') {
  return create({ cwd: folder(files), gzip: true, sync: true, prefix, preservePaths: true }, Object.keys(files)).read();
}

/** A package hub and a git server on loopback. A repository with a `token` is private. */
export async function startHost() {
  const pages = new Map<string, (response: ServerResponse) => void>();
  const repositories = new Map<string, { dir: string; token?: string }>();
  const requests: string[] = [];
  /** While it has a status, that is the answer to every address that `paths` matches. */
  const outage: { status?: number; paths: RegExp } = { paths: /./ };
  const server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url ?? '', 'http://host');
    requests.push(pathname);
    if (outage.status && outage.paths.test(pathname)) return response.writeHead(outage.status).end();
    const page = pages.get(pathname);
    if (page) return page(response);
    const [, name = '', ...rest] = pathname.split('/');
    const repository = repositories.get(name);
    if (!repository) return response.writeHead(404).end();
    if (repository.token && request.headers.authorization !== `Basic ${btoa(`x-access-token:${repository.token}`)}`)
      return response.writeHead(401).end();
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: repository.dir,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: String(request.headers['git-protocol']),
      PATH_INFO: `/.git/${rest.join('/')}`,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
    };
    const { stdout } = spawnSync('git', ['http-backend'], { env, input: Buffer.concat(await request.toArray()) });
    const type = /Content-Type: (.*)/.exec(stdout.toString())?.[1] ?? '';
    response.writeHead(200, { 'content-type': type }).end(stdout.subarray(stdout.indexOf('\r\n\r\n') + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  function publish(name: string, releases: Record<string, Files>, extra = {}) {
    const versions = Object.entries(releases).map(([version, files]) => {
      pages.set(`/${name}/${version}`, (response) => response.end(tarball(files)));
      return [version, { downloads: { tarball: `${url}/${name}/${version}` } }];
    });
    const listing = JSON.stringify({ versions: Object.fromEntries(versions), ...extra });
    pages.set(`/api/v1/${name}.json`, (response) => response.end(listing));
  }

  return { url, pages, repositories, requests, outage, publish, close: () => server.close().closeAllConnections() };
}
