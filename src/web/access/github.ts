/** Sign-in with GitHub: OAuth's code flow, with a state and a PKCE verifier that only the starting browser holds. */
import { type Context, Hono } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { Log } from '../errors.js';
import { addressOf, RateLimit } from '../limits.js';
import type { SignInError } from '../session-info.js';
import { CALLBACK_PATH } from './config.js';
import type { Env } from './gate.js';
import { type GitHubUser, rechecked } from './github-user.js';
import { digest, isSameSecret, newSecret } from './secrets.js';
import { COOKIE, type Sessions } from './sessions.js';

export interface GitHubAuthority {
  authorisationUrl(state: string, challenge: string): string;
  redeem(code: string, verifier: string): Promise<GitHubUser>;
}

export interface GitHubSignIn {
  readonly authority: GitHubAuthority;
  readonly publicUrl: string;
  readonly log: Log;
  readonly recheckMs?: number;
}

const PENDING = 'callisto-sign-in';
const PENDING_SECONDS = 600;
/** It travels in a cookie, which holds 4 KB. */
const MAX_PATH_LENGTH = 2000;
const SIGN_INS_A_MINUTE = 30;

/** A page of ours, however it is written; anything else gives the first page. */
export function ownPath(wanted: string | undefined, origin: string): string {
  const url = wanted?.startsWith('/') ? URL.parse(wanted, origin) : null;
  const path = url?.origin === origin ? url.pathname + url.search + url.hash : '/';
  return /^\/(\/|auth\/|api\/)/.test(path) || path.length > MAX_PATH_LENGTH ? '/' : path;
}

export function githubRoutes({ authority, publicUrl, log, recheckMs }: GitHubSignIn, sessions: Sessions): Hono<Env> {
  const signIns = new RateLimit(SIGN_INS_A_MINUTE, 60, 'sign-ins');
  const fail = (context: Context, error: SignInError) => context.redirect(`/?signInError=${error}`);

  return new Hono<Env>()
    .get('/auth/github', (context) => {
      const [state, verifier] = [newSecret(), newSecret()];
      const path = Buffer.from(ownPath(context.req.query('returnTo'), publicUrl)).toString('base64url');
      setCookie(context, PENDING, [state, verifier, path].join('.'), { ...COOKIE, maxAge: PENDING_SECONDS });
      return context.redirect(authority.authorisationUrl(state, digest(verifier).toString('base64url')));
    })
    .get(CALLBACK_PATH, async (context) => {
      const [state, verifier, path = ''] = getCookie(context, PENDING, COOKIE.prefix)?.split('.') ?? [];
      const { state: given = '', code, error } = context.req.query();
      if (!state || !verifier || !isSameSecret(given, state)) return fail(context, 'expired');
      deleteCookie(context, PENDING, COOKIE);
      if (error === 'access_denied') return fail(context, 'denied');
      await signIns.spend(addressOf(context));
      try {
        if (!code) throw new Error(`GitHub gave no code, but ${error}`);
        sessions.start(context, rechecked(await authority.redeem(code, verifier), log, recheckMs));
      } catch (err) {
        log.error({ err }, 'Could not complete a sign-in');
        return fail(context, 'failed');
      }
      return context.redirect(ownPath(Buffer.from(path, 'base64url').toString(), publicUrl));
    });
}
