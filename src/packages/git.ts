import { readdirSync, statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { GitError, type GitOptions, listCommit, openTree, runGit } from '../git/index.js';
import { Outage, refusal, tooLarge, tooManyFiles, Unavailable } from './errors.js';
import type { Route } from './git-routes.js';
import { LIMITS } from './limits.js';
import { isCommit } from './request.js';
import { FILES, type Files, type Release, type Supply } from './source.js';

const ADVERTISEMENT = '/info/refs?service=git-upload-pack';
const SIZE_CHECK_MS = 100;

/** Git would follow a redirect to any host. One pack, and no loose objects, keeps the size cheap to watch. */
const CONFIG = { 'http.followRedirects': 'false', 'fetch.unpackLimit': '1', 'gc.auto': '0' };

/** The host turned git away. Git's own words are left out, as they can quote a user's credentials. */
class Denied extends Unavailable {}

/** Git's status is the same for a refusal and an outage. With no words at all, it was killed. */
const OUTAGE =
  /Could not resolve|(Failed to|Couldn't) connect|Connection (refused|reset|closed)|timed out|unreachable|No route to host|Empty reply|(Recv|Send) failure|non-properly terminated|SSL_ERROR_SYSCALL|(returned error:|HTTP) (5\d\d|408|429)|RPC failed; curl|early EOF|unexpected disconnect|failed: $/i;

type Git = (args: readonly string[], options?: GitOptions) => Promise<string>;

function packBytes(dir: string): number {
  const packs = path.join(dir, 'objects/pack');
  const sizeOf = (name: string) => statSync(path.join(packs, name), { throwIfNoEntry: false })?.size ?? 0;
  return readdirSync(packs).reduce((sum, name) => sum + sizeOf(name), 0);
}

/** Works in a new bare repository: there is no checkout, so no hook, filter or submodule can run. */
function inScratch<T>({ network }: Supply, route: Route, work: (git: Git, dir: string) => Promise<T>): Promise<T> {
  const { host } = new URL(route.url);
  return network.dial(host, async (timeout) => {
    const dir = await mkdtemp(path.join(tmpdir(), 'callisto-package-'));
    const full = new AbortController();
    const signal = AbortSignal.any([timeout, full.signal]);
    const config = { ...route.options.config, ...CONFIG };
    let watch: NodeJS.Timeout | undefined;
    try {
      await runGit(dir, ['init', '--quiet', '--bare', '--template=', '--object-format=sha1']);
      watch = setInterval(() => packBytes(dir) > LIMITS.downloadBytes && full.abort(), SIZE_CHECK_MS);
      return await work((args, options) => runGit(dir, args, { ...route.options, config, signal, ...options }), dir);
    } catch (error) {
      if (full.signal.aborted) throw tooLarge(LIMITS.downloadBytes);
      if (!(error instanceof GitError)) throw error;
      if (OUTAGE.test(error.message)) throw new Outage(`git could not reach ${host}`);
      throw new Denied(`git could not fetch it from ${host}; check its address, its revision and who may read it`);
    } finally {
      clearInterval(watch);
      await rm(dir, { recursive: true, force: true, maxRetries: 3 });
    }
  });
}

/** As in dbt, a tag wins over a branch of the same name. */
async function findCommit(git: Git, url: string, revision: string): Promise<string> {
  const refs = [`refs/tags/${revision}^{}`, `refs/tags/${revision}`, `refs/heads/${revision}`, revision];
  const lines = (await git(['ls-remote', '--', url, ...refs])).split('\n').map((line) => line.split('\t'));
  const [commit] = refs.flatMap((ref) => lines.find(([, name]) => name === ref)?.[0] ?? []);
  if (commit && isCommit(commit)) return commit;
  throw new Unavailable('its revision is not a branch, a tag or a full commit hash of its repository');
}

/** Measured as it streams, because a few small objects can describe a vast tree. */
async function requireModestTree(git: Git, commit: string): Promise<void> {
  const vast = new AbortController();
  const chunks: Buffer[] = [];
  let length = 0;
  const onOutput = (chunk: Buffer) =>
    (length += chunk.length) > LIMITS.files * 1000 ? vast.abort() : void chunks.push(chunk);
  const signal = AbortSignal.any([vast.signal, AbortSignal.timeout(LIMITS.requestSeconds * 1000)]);
  await git(['ls-tree', '-r', '--format=%(objectsize) %(path)', commit], { onOutput, signal }).catch(
    (error: unknown) => {
      throw vast.signal.aborted ? tooManyFiles() : error;
    },
  );
  const lines = Buffer.concat(chunks).toString().trimEnd().split('\n');
  if (lines.length > LIMITS.files) throw tooManyFiles();
  const bytes = lines.reduce((sum, line) => sum + (Number.parseInt(line) || 0), 0);
  if (bytes > LIMITS.unpackedBytes) throw tooLarge(LIMITS.unpackedBytes);
}

function fetchCommit(supply: Supply, route: Route, commit: string): Promise<Files> {
  return inScratch(supply, route, async (git, root) => {
    await git(['fetch', '--quiet', '--depth=1', '--no-tags', '--no-recurse-submodules', '--', route.url, commit]);
    if (packBytes(root) > LIMITS.downloadBytes) throw tooLarge(LIMITS.downloadBytes);
    await requireModestTree(git, commit);
    const repository = { root, bare: true, objectFormat: 'sha1' };
    const listing = await listCommit(repository, commit);
    const tree = openTree(repository, new Map([...listing].filter(([, { kind }]) => kind !== 'link')), supply.wanted);
    const contents = await tree.read([...tree.files.keys()]);
    return [...listing].flatMap(([file, entry]): Files => {
      if (entry.kind === 'link') return [[file, entry]];
      const content = contents.get(file);
      return entry.kind === 'blob' && content !== undefined ? [[file, { kind: 'held', id: entry.id, content }]] : [];
    });
  });
}

/** A renamed repository answers with a redirect, which is followed here, by the rules of any download. */
async function followingMove<T>({ network }: Supply, route: Route, work: (route: Route) => Promise<T>): Promise<T> {
  try {
    return await work(route);
  } catch (error) {
    if (!(error instanceof Denied) || route.owner !== '') throw error;
    const found = await network.download(route.url.replace(/\/$/, '') + ADVERTISEMENT).catch(refusal);
    if (found instanceof Outage) throw found;
    if (found instanceof Unavailable || !found.url.href.endsWith(ADVERTISEMENT)) throw error;
    return work({ ...route, url: found.url.href.slice(0, -ADVERTISEMENT.length) });
  }
}

async function releaseBy(supply: Supply, route: Route, revision: string): Promise<Release> {
  const key = [route.owner, route.url];
  const lookUp = (to: Route) => inScratch(supply, to, (git) => findCommit(git, to.url, revision));
  const commit = isCommit(revision)
    ? revision
    : await supply.cache.recent(['ref', ...key, revision], z.string(), () => followingMove(supply, route, lookUp));
  const download = () => followingMove(supply, route, (to) => fetchCommit(supply, to, commit));
  return { version: commit, files: await supply.cache.lasting(['commit', ...key, commit], FILES, download) };
}

/** The whole repository at a revision, by the first route that works. */
export async function gitRelease(supply: Supply, routes: readonly Route[], revision = 'HEAD'): Promise<Release> {
  if (!/^\w[\w./+@-]*$/.test(revision))
    throw new Unavailable('its revision must be a branch, a tag or a commit hash, with no template');
  const failures: Unavailable[] = [];
  for (const route of routes) {
    const release = await releaseBy(supply, route, revision).catch(refusal);
    if (!(release instanceof Unavailable)) return release;
    failures.push(release);
  }
  const outage = failures.find((failure) => failure instanceof Outage);
  if (outage) throw outage;
  const [first = new Unavailable('there is no way to reach it')] = failures;
  if (!(first instanceof Denied) || routes.length > 1) throw first;
  throw new Unavailable(`${first.message}. Credentials are used only for packages that the base declares`);
}
