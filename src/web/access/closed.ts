import { Hono } from 'hono';
import type { Env, Gate } from './gate.js';
import { githubRoutes, type GitHubSignIn } from './github.js';
import { Sessions } from './sessions.js';
import { TokenSignIn } from './token.js';

export interface SignIns {
  readonly publicUrl?: string;
  readonly token?: string;
  readonly github?: GitHubSignIn;
}

/** Lets in only those who have signed in, or who send the token. */
export function closedGate({ publicUrl, token, github }: SignIns): Gate {
  const sessions = new Sessions();
  const byToken = token === undefined ? undefined : new TokenSignIn(token);
  const routes = new Hono<Env>().post('/auth/sign-out', (context) => {
    sessions.end(context);
    return context.json({});
  });
  if (github) routes.route('/', githubRoutes(github, sessions));
  if (byToken) routes.route('/', byToken.routes(sessions));
  return {
    mode: 'server',
    signIn: [...(github ? (['github'] as const) : []), ...(byToken ? (['token'] as const) : [])],
    origin: publicUrl,
    routes,
    // The session first, as a proxy in front may add a bearer token of its own.
    viewerOf: async (context) => (await sessions.viewerOf(context)) ?? byToken?.viewerOf(context),
  };
}
