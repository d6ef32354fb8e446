import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server } from 'node:net';
import { pipeline } from 'node:stream';
import { BREAKING, PROJECT } from '../github/project.js';
import { AppServer } from './app-server.js';
import { GitHubDouble } from './github/double.js';
import { repositoryEvent } from './github/payloads.js';
import type { Files, HostedRepository } from './github/repository.js';
import { folder } from './repository.js';

/**
 * The built `callisto serve` with both ways to sign in, and the GitHub double.
 *
 * In a browser, set `github.signIns.login = 'reader'` and press the GitHub button, or enter `token`.
 */
export class ClosedSite {
  readonly token = randomBytes(32).toString('hex');
  github: GitHubDouble;
  server: AppServer;
  /** Private and indexed, with a breaking pull request #1. The login `reader` can read it. */
  repository: HostedRepository;
  /** The public address, which must be known before the server has taken a port. */
  url: string;
  private readonly proxy: Server = createServer((socket) =>
    pipeline(socket, connect(Number(new URL(this.server.url).port), '127.0.0.1'), socket, () => undefined),
  );

  static async start(env: NodeJS.ProcessEnv = {}): Promise<ClosedSite> {
    const site = new ClosedSite();
    await once(site.proxy.listen(0, '127.0.0.1'), 'listening');
    site.url = `http://127.0.0.1:${(site.proxy.address() as AddressInfo).port}`;
    site.github = await GitHubDouble.start();
    site.server = await AppServer.start(site.github, folder(), {
      CALLISTO_PUBLIC_URL: site.url,
      CALLISTO_WEB_TOKEN: site.token,
      GITHUB_CLIENT_ID: site.github.signIns.clientId,
      GITHUB_CLIENT_SECRET: site.github.signIns.clientSecret,
      ...env,
    });
    site.repository = await site.addRepository(PROJECT, BREAKING);
    site.repository.permissions.set('reader', 'read');
    return site;
  }

  /** Indexes it, and reviews `change` as its first pull request. */
  async addRepository(files: Files, change: Files, { isPublic = false } = {}): Promise<HostedRepository> {
    const repository = Object.assign(this.github.createRepository(files), { isPublic });
    const push = repositoryEvent(this.github.origin, repository, undefined, { ref: 'refs/heads/main' });
    await this.server.deliver('push', push);
    await this.server.notify(repository, repository.openPull(change));
    await this.server.idle();
    return repository;
  }

  async stop(): Promise<void> {
    this.proxy.close();
    await this.server.stop();
    await this.github.stop();
  }
}
