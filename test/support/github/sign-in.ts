import { createHash, randomBytes } from 'node:crypto';
import { APP } from './credentials.js';
import { repositoryJson } from './payloads.js';
import type { HostedRepository } from './repository.js';
import { nextId, NOT_FOUND, page, type Reply } from './routes.js';

const random = () => randomBytes(20).toString('hex');

/** People's side of the App: OAuth, and what their tokens can ask. */
export class SignIns {
  readonly clientId = 'Iv23licallisto';
  readonly clientSecret = random();
  /** Who is at the browser. Without anyone, they press Cancel. */
  login: string | undefined;
  /** The login of each token in force. */
  readonly tokens = new Map<string, string>();
  private readonly ids = new Map<string, number>();
  private readonly codes = new Map<string, { login: string; asked: URLSearchParams }>();

  authorise({ searchParams: asked }: URL): Reply {
    if (asked.get('client_id') !== this.clientId) return NOT_FOUND;
    const [back, code] = [new URL(asked.get('redirect_uri')), random()];
    if (this.login) this.codes.set(code, { login: this.login, asked });
    const outcome = this.login ? { code } : { error: 'access_denied' };
    back.search = new URLSearchParams({ ...outcome, state: asked.get('state') }).toString();
    return { status: 302, headers: { location: back.href } };
  }

  /** As on GitHub, a refusal has status 200. */
  exchange(body: string): Reply {
    const given = Object.fromEntries(new URLSearchParams(body));
    const refuse = (error: string) => ({ status: 200, json: { error } });
    if (given.client_id !== this.clientId || given.client_secret !== this.clientSecret)
      return refuse('incorrect_client_credentials');
    const { login, asked } = this.codes.get(given.code) ?? {};
    this.codes.delete(given.code);
    const challenge = createHash('sha256')
      .update(given.code_verifier ?? '')
      .digest('base64url');
    if (asked?.get('code_challenge') !== challenge) return refuse('bad_verification_code');
    if (asked.get('redirect_uri') !== given.redirect_uri) return refuse('redirect_uri_mismatch');
    const token = `ghu_${random()}`;
    this.tokens.set(token, login);
    return { status: 200, json: { access_token: token, token_type: 'bearer', expires_in: 28_800 } };
  }

  /** Undefined without a person's token. */
  answer(route: string, url: URL, authorization = '', repositories: readonly HostedRepository[]): Reply | undefined {
    const login = this.tokens.get(authorization.replace(/^(token|bearer) /i, ''));
    if (login === undefined) return undefined;
    if (!this.ids.has(login)) this.ids.set(login, nextId());
    if (route === 'GET /user') return { status: 200, json: { id: this.ids.get(login), login } };
    const theirs = repositories.flatMap((repository) => {
      const permission = repository.permissions.get(login) ?? 'none';
      const permissions = { admin: permission === 'admin', push: permission !== 'read', pull: true };
      return permission === 'none' ? [] : [{ ...repositoryJson(url.origin, repository), permissions }];
    });
    const listed = (name: string, items: unknown[]) =>
      page(items, url, (part) => ({ total_count: items.length, [name]: part }));
    if (route === 'GET /user/installations')
      return listed('installations', theirs.length > 0 ? [{ id: APP.installationId, suspended_at: null }] : []);
    return route === `GET /user/installations/${APP.installationId}/repositories`
      ? listed('repositories', theirs)
      : NOT_FOUND;
  }
}
