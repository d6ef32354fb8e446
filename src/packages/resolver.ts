import path from 'node:path';
import type { Environment } from '../environment/index.js';
import { type Listing, resolveLinks } from '../git/index.js';
import { cacheDirOf, DownloadCache } from './cache.js';
import { Outage, refusal, Unavailable } from './errors.js';
import { gitRelease } from './git.js';
import { type GitAccess, routesTo } from './git-routes.js';
import { hubRelease } from './hub.js';
import { LIMITS } from './limits.js';
import { holds, type Pin, pinsOf, type PackageRequests } from './lock.js';
import { Network } from './network.js';
import { allowedUrl, readPolicy } from './policy.js';
import { identityOf, type Request, termsOf, withoutCredentials } from './request.js';
import { FILES, type Files, type Release, type Supply } from './source.js';
import { downloadArchive } from './tarball.js';

/** What a package says of itself. */
export interface Description {
  readonly name: string;
  readonly requests: readonly Request[];
}

export interface PackageReader {
  readonly wanted: (file: string) => boolean;
  /** Undefined when the files are not a dbt project. */
  describe(files: Listing): Promise<Description | undefined>;
}

export type Resolved = {
  /** Every entry that asked for it. */
  readonly asked: readonly Request[];
} & (
  | ({ readonly kind: 'held'; readonly version: string; readonly files: Listing } & Description)
  | { readonly kind: 'unavailable'; readonly reason: string; readonly isOutage?: boolean }
);

/** By package identity. */
export type Resolution = ReadonlyMap<string, Resolved>;

/** A package's own files. Its links are followed among them, so none can reach the project that installs it. */
function filesUnder(files: Files, subdirectory = '.'): Listing {
  const prefix = path.posix.join('/', subdirectory, '/').slice(1);
  const inside = [...resolveLinks(new Map(files))].filter(([file]) => file.startsWith(prefix));
  return new Map(inside.map(([file, entry]) => [file.slice(prefix.length), entry]));
}

/** Finds the packages of one analysis. Asked twice for a range or a branch, it gives the same release. */
export class PackageResolver {
  readonly #supply: Supply;
  readonly #trusted = new Set<string>();

  constructor(
    dataDir: string,
    private readonly access: GitAccess,
    private readonly reader: PackageReader,
    env?: Environment,
  ) {
    const ownServer = typeof access.credentials === 'object' ? access.cloneUrl : undefined;
    this.#supply = {
      network: new Network(readPolicy(env, ownServer)),
      cache: new DownloadCache(cacheDirOf(dataDir)),
      wanted: reader.wanted,
    };
  }

  /** What the base asks for, directly or not, may be fetched with credentials. Resolve every base first. */
  base(requests: PackageRequests): Promise<Resolution> {
    return this.#resolve(requests.declared, pinsOf(requests, requests), true);
  }

  head(requests: PackageRequests, base: PackageRequests): Promise<Resolution> {
    const pins = pinsOf(requests, base);
    const imposed = [...pins.values()].filter(({ binding }) => binding).map(({ request }) => request);
    return this.#resolve([...requests.declared, ...imposed], pins, false);
  }

  /** As in dbt, constraints only accumulate: a package is chosen again whenever another one narrows its range. */
  async #resolve(roots: readonly Request[], pins: ReadonlyMap<string, Pin>, isBase: boolean): Promise<Resolution> {
    const resolution = new Map<string, Resolved>();
    for (let pending = roots; pending.length > 0;) {
      const round = new Map<string, Request[]>();
      for (const request of pending) {
        const identity = identityOf(request);
        const asked = round.get(identity) ?? [...(resolution.get(identity)?.asked ?? [])];
        asked.push(request);
        round.set(identity, asked);
      }
      const next: Request[] = [];
      for (const [identity, requests] of round) {
        const pin = pins.get(identity);
        const known = resolution.get(identity);
        if (known && termsOf(known.asked) === termsOf(requests)) continue;
        if (isBase) this.#trusted.add(identity);
        const resolved: Resolved =
          !known && resolution.size >= LIMITS.packages
            ? {
                kind: 'unavailable',
                asked: requests,
                reason: `the project passes the limit of ${LIMITS.packages} packages`,
              }
            : await this.#choose(requests, pin).catch((error: unknown) => ({
                kind: 'unavailable',
                asked: requests,
                reason: refusal(error).message,
                isOutage: error instanceof Outage,
              }));
        resolution.set(identity, resolved);
        if (resolved.kind === 'held') next.push(...resolved.requests);
      }
      pending = next;
    }
    return resolution;
  }

  async #choose(asked: readonly Request[], pin: Pin | undefined): Promise<Resolved> {
    const requests = pin && holds(pin, asked) ? [pin.request] : asked;
    const [first] = requests;
    if (!first) throw new Error('A package was resolved that nothing asked for.');
    const release = await this.#release(first, requests);
    const files = filesUnder(release.files, 'subdirectory' in first ? first.subdirectory : undefined);
    const description = await this.reader.describe(files);
    if (!description) throw new Unavailable('it holds no dbt_project.yml with a valid name');
    return { kind: 'held', asked, version: release.version, files, ...description };
  }

  async #release(first: Request, requests: readonly Request[]): Promise<Release> {
    const { network, cache } = this.#supply;
    switch (first.kind) {
      case 'hub':
        return hubRelease(this.#supply, first.source, requests);
      case 'git':
      case 'private': {
        const revisions = new Set(requests.flatMap((request) => ('revision' in request && request.revision) || []));
        if (revisions.size > 1) throw new Unavailable('it is asked for at more than one revision');
        const routes = routesTo(first, network.policy, this.access, this.#trusted.has(identityOf(first)));
        return gitRelease(this.#supply, routes, [...revisions][0]);
      }
      case 'tarball': {
        const { href } = allowedUrl(network.policy, withoutCredentials(first.source));
        const download = () => downloadArchive(this.#supply, href);
        return { version: href, files: await cache.recent(['tarball', href], FILES, download) };
      }
    }
  }
}
