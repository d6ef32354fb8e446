import { InputError } from '../../errors/input.js';

export interface WebConfig {
  /** Where browsers reach the server, with no slash at the end. */
  readonly publicUrl?: string;
  readonly token?: string;
  /** The App's, for sign-in with GitHub. */
  readonly client?: { readonly id: string; readonly secret: string; readonly callbackUrl: string };
}

export const CALLBACK_PATH = '/auth/github/callback';

const MIN_TOKEN_LENGTH = 32;
const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '[::1]'];

/** Whether a browser there would keep a secure cookie. */
export const isSecure = ({ protocol, hostname }: URL): boolean =>
  protocol === 'https:' || (protocol === 'http:' && LOOPBACK_HOSTS.includes(hostname));

function urlProblem(written: string): string | undefined {
  const url = URL.parse(written);
  if (!url || !isSecure(url))
    return 'must be the https address at which browsers reach this server, such as https://callisto.example.com.';
  // A host may hold brackets and quotes, and this one is written into comments.
  if (url.href !== `${url.origin}/` || !/^(?:[\w.-]+|\[[\da-f:]+\])$/.test(url.hostname))
    return 'must be a host alone, such as https://callisto.example.com. The web app cannot be served under a path.';
  return undefined;
}

function tokenProblem(token: string, ingestToken: string | undefined): string | undefined {
  if (token.length < MIN_TOKEN_LENGTH || !/^[!-~]+$/.test(token))
    return `must be at least ${MIN_TOKEN_LENGTH} ASCII characters, with no spaces. Make one with \`openssl rand -hex 32\`.`;
  return token === ingestToken ? 'must differ from CALLISTO_INGEST_TOKEN, which every pipeline holds.' : undefined;
}

/** Names every variable that is wrong. A blank one counts as unset. */
export function readWebConfig(env: NodeJS.ProcessEnv): WebConfig {
  const read = (name: string): string | undefined => env[name]?.trim() || undefined;
  const [url, token] = [read('CALLISTO_PUBLIC_URL'), read('CALLISTO_WEB_TOKEN')];
  const [id, secret] = [read('GITHUB_CLIENT_ID'), read('GITHUB_CLIENT_SECRET')];
  const problems = Object.entries({
    CALLISTO_PUBLIC_URL: url
      ? urlProblem(url)
      : secret && 'must be set, so that GitHub can send people back after sign-in.',
    CALLISTO_WEB_TOKEN: token && tokenProblem(token, read('CALLISTO_INGEST_TOKEN')),
    GITHUB_CLIENT_ID:
      secret && !id && 'must be set with GITHUB_CLIENT_SECRET. It is "Client ID" in the App\'s settings.',
    GITHUB_CLIENT_SECRET:
      id && !secret && 'must be set with GITHUB_CLIENT_ID. Generate one under "Client secrets" in the App\'s settings.',
  }).flatMap(([name, problem]) => (problem ? [`${name} ${problem}`] : []));
  if (problems.length > 0) throw new InputError(problems.join('\n'));
  const publicUrl = url && new URL(url).origin;
  const callbackUrl = `${publicUrl}${CALLBACK_PATH}`;
  return { publicUrl, token, client: id && secret ? { id, secret, callbackUrl } : undefined };
}
