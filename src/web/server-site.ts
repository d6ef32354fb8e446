import { InstalledRepositories } from '../explore/repositories/index.js';
import type { Workspace } from '../project/workspace.js';
import { closedGate } from './access/closed.js';
import type { WebConfig } from './access/config.js';
import type { GitHubAuthority } from './access/github.js';
import type { Log } from './failure.js';
import { type Listener, siteListener } from './site.js';

export interface ServerSite {
  readonly workspace: Workspace;
  readonly log: Log & { warn(message: string): void };
  /** Given when the App's client is configured. */
  readonly authority?: GitHubAuthority;
  readonly recheckMs?: number;
}

const OFF =
  'The web app is off, as nobody could sign in. To turn it on, start the server with GITHUB_CLIENT_ID, GITHUB_CLIENT_SECRET and CALLISTO_PUBLIC_URL (sign-in with GitHub), or with CALLISTO_WEB_TOKEN.';

const off: Listener = (_request, response) => {
  response.writeHead(404, { 'content-type': 'text/plain; charset=utf-8' }).end(`${OFF}\n`);
  return Promise.resolve();
};

/** The web app of `callisto serve`. It has no way to be open. */
export function serverSite(
  { publicUrl, token }: WebConfig,
  { workspace, log, authority, recheckMs }: ServerSite,
): Listener {
  const github = authority && publicUrl ? { authority, publicUrl, log, recheckMs } : undefined;
  if (!github && token === undefined) {
    log.warn(OFF);
    return off;
  }
  const gate = closedGate({ publicUrl, token, github });
  return siteListener({ workspace, catalogue: new InstalledRepositories(workspace), gate, log });
}
