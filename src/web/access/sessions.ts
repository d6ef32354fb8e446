import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { LRUCache } from 'lru-cache';
import type { Viewer } from './gate.js';
import { newSecret } from './secrets.js';

/** Says who the session's holder is now. Undefined ends the session. */
export type Session = () => Promise<Viewer | undefined>;

/** The prefix binds a cookie to this host and to HTTPS. `Strict` would drop it from a link in a pull request. */
export const COOKIE = { prefix: 'host', secure: true, path: '/', httpOnly: true, sameSite: 'Lax' } as const;

const NAME = 'callisto-session';
/** As long as GitHub's token for a user lasts. */
const LIFE_SECONDS = 8 * 3600;

/** In memory only, so that no credential of a person's is ever on disk. A restart signs everyone out. */
export class Sessions {
  private readonly sessions = new LRUCache<string, Session>({ max: 10_000, ttl: LIFE_SECONDS * 1000 });

  start(context: Context, session: Session): void {
    this.sessions.delete(this.idIn(context));
    const id = newSecret();
    this.sessions.set(id, session);
    setCookie(context, NAME, id, { ...COOKIE, maxAge: LIFE_SECONDS });
  }

  end(context: Context): void {
    this.sessions.delete(this.idIn(context));
    deleteCookie(context, NAME, COOKIE);
  }

  async viewerOf(context: Context): Promise<Viewer | undefined> {
    const id = this.idIn(context);
    const viewer = await this.sessions.get(id)?.();
    if (!viewer) this.sessions.delete(id);
    return viewer;
  }

  private idIn(context: Context): string {
    return getCookie(context, NAME, COOKIE.prefix) ?? '';
  }
}
