import { type Environment, readVariables, VARIABLES } from '../../environment/index.js';

export interface WebConfig {
  /** Where browsers reach the server, with no slash at the end. */
  readonly publicUrl?: string;
  readonly token?: string;
  /** The App's, for sign-in with GitHub. */
  readonly client?: { readonly id: string; readonly secret: string; readonly callbackUrl: string };
}

export const CALLBACK_PATH = '/auth/github/callback';

export function readWebConfig(env: Environment): WebConfig {
  const {
    CALLISTO_PUBLIC_URL: url,
    CALLISTO_WEB_TOKEN: token,
    GITHUB_CLIENT_ID: id,
    GITHUB_CLIENT_SECRET: secret,
  } = readVariables(VARIABLES.web, env);
  const publicUrl = url && new URL(url).origin;
  const callbackUrl = `${publicUrl}${CALLBACK_PATH}`;
  return { publicUrl, token, client: id && secret ? { id, secret, callbackUrl } : undefined };
}
