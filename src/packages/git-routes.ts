import { type GitOptions, tokenConfig } from '../git/index.js';
import { Unavailable } from './errors.js';
import { allowedUrl, type Policy } from './policy.js';
import { type Request, withoutCredentials } from './request.js';

/** Who is asking, and with what. */
export interface GitAccess {
  /** Names the repository under analysis. What its credentials fetch is cached for it alone. */
  readonly owner: string;
  /** Its own address, whose host serves `private:` packages. */
  readonly cloneUrl?: string;
  /** `own` is the git set-up of the person who runs the command. A token is sent only to the host of `cloneUrl`. */
  readonly credentials?: 'own' | { readonly token: string };
}

/** One way to reach a repository. */
export interface Route {
  readonly url: string;
  /** Whose cache holds what comes this way; empty for what anyone can fetch. */
  readonly owner: string;
  readonly options: GitOptions;
}

const SCP_STYLE = /^(\w[\w.-]*)@([\w.-]+):(.*)$/;

/** `git@host:path` as an address that can be parsed. */
const asUrl = (source: string): string => source.replace(SCP_STYLE, 'ssh://$2/$3');

function addressOf({ kind, source }: Request, { cloneUrl = '' }: GitAccess): string {
  if (kind !== 'private') return source;
  const own = URL.parse(asUrl(cloneUrl));
  if (!own?.host) throw new Unavailable('`private:` needs this repository to have an `origin` on a git host');
  return `${own.protocol}//${own.host}/${source.replace(/\.git$/, '')}.git`;
}

/** The routes to try, in order. Only a `trusted` request gets one with credentials. */
export function routesTo(request: Request, policy: Policy, access: GitAccess, trusted: boolean): Route[] {
  const address = addressOf(request, access);
  const url = allowedUrl(policy, withoutCredentials(asUrl(address)), ['https:', 'ssh:']);
  const isSsh = url.protocol === 'ssh:';
  const web = new URL(isSsh ? `https://${url.host}${url.pathname}` : url.href);
  const protocols = [web.protocol.slice(0, -1)];
  const anonymous = { url: web.href, owner: '', options: { protocols, isolated: true } };
  const { owner, credentials, cloneUrl = '' } = access;
  if (!trusted || !credentials) return [anonymous];
  if (credentials === 'own') {
    const own = isSsh ? `ssh://${SCP_STYLE.exec(address)?.[1] ?? 'git'}@${url.host}${url.pathname}` : url.href;
    return [{ url: own, owner, options: { protocols: [...protocols, 'ssh'] } }, anonymous];
  }
  if (URL.parse(cloneUrl)?.origin !== web.origin) return [anonymous];
  return [
    { url: web.href, owner, options: { ...anonymous.options, config: tokenConfig(credentials.token) } },
    anonymous,
  ];
}
