import { z } from 'zod';
import { Outage, Unavailable } from './errors.js';
import { LIMITS } from './limits.js';
import type { Request } from './request.js';
import { FILES, type Release, type Supply } from './source.js';
import { downloadArchive } from './tarball.js';
import { newestMatch, noMatch } from './versions.js';

const LISTING = z.object({
  redirectnamespace: z.string().nullish(),
  redirectname: z.string().nullish(),
  versions: z.record(z.string(), z.object({ downloads: z.object({ tarball: z.string() }) })),
});

function listingOf({ network, cache }: Supply, name: string): Promise<z.infer<typeof LISTING>> {
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(name)) throw new Unavailable('a hub name must be like dbt-labs/dbt_utils');
  const address = `${network.policy.hub}/api/v1/${name}.json`;
  return cache.recent(['hub', address], LISTING, async () => {
    const { body, url } = await network.download(address);
    try {
      return LISTING.parse(JSON.parse(body.toString()));
    } catch {
      // Such as a maintenance page.
      throw new Outage(`${url.host} did not answer with a list of versions`);
    }
  });
}

/** The newest release that all requests admit. A renamed package keeps its old releases under its old name. */
export async function hubRelease(
  supply: Supply,
  name: string,
  requests: readonly Request[],
  hops = 0,
): Promise<Release> {
  const { network, cache } = supply;
  const { versions, redirectnamespace, redirectname } = await listingOf(supply, name);
  const version = newestMatch(Object.keys(versions), requests);
  const address = versions[version ?? '']?.downloads.tarball;
  if (version && address) {
    const download = () => downloadArchive(supply, address);
    return { version, files: await cache.lasting(['release', network.policy.hub, name, version], FILES, download) };
  }
  const [namespace, shortName] = name.split('/');
  const renamed = `${redirectnamespace || namespace}/${redirectname || shortName}`;
  if (renamed === name || hops === LIMITS.redirects) throw noMatch(requests);
  return hubRelease(supply, renamed, requests, hops + 1);
}
