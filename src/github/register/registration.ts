/** GitHub's manifest flow. Only the browser comes back here, so it needs no public address and no proxy. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { InputError, messageOf } from '../../errors/index.js';
import { EnvFile } from '../../setup/index.js';
import { readGitHubAddresses } from '../config.js';
import { redeemCode, type RegisteredApp, requireRoom, saveCredentials } from './credentials.js';
import { type AppManifest, manifestFor, type NewApp } from './manifest.js';
import { formPage, messagePage } from './pages.js';

interface RegistrationRequest extends NewApp {
  readonly port?: number;
  /** Told of each failure that another try may mend. */
  readonly onSetback: (message: string) => void;
}

/** Holds no secret. */
export interface Registered {
  readonly appId: number;
  readonly slug: string;
  readonly installUrl: string;
  readonly envFile: string;
}

interface Registration {
  /** For the browser. */
  readonly url: string;
  readonly done: Promise<Registered>;
}

const HOST = '127.0.0.1';
const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
  connection: 'close',
};
const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

const factsOf = (manifest: AppManifest, org: string | undefined, file: EnvFile) => ({
  Owner: org ?? "Your personal account. For an organisation's repositories, start again with --org.",
  Webhooks: manifest.hook_attributes.url,
  Permissions: Object.entries(manifest.default_permissions)
    .map(([name, level]) => `${name.replaceAll('_', ' ')}: ${level}`)
    .join(', '),
  'Credentials are saved to': file.path,
});

export async function startRegistration(request: RegistrationRequest, env: NodeJS.ProcessEnv): Promise<Registration> {
  const { org, publicUrl, port = 0, onSetback } = request;
  const { apiUrl, webUrl } = readGitHubAddresses(env);
  const manifest = manifestFor(request);
  if (LOOPBACK.test(new URL(manifest.hook_attributes.url).hostname) && !LOOPBACK.test(new URL(webUrl).hostname))
    throw new InputError(
      `GitHub cannot send webhooks to ${manifest.hook_attributes.url}. Give --url an address that it can reach, or name a relay with --webhook-url.`,
    );
  const file = new EnvFile(env);
  await requireRoom(file, env);

  const server = createServer();
  await once(server.listen(port, HOST), 'listening').catch((error: unknown) => {
    throw new InputError(`Cannot listen on port ${port} (${messageOf(error)}). Give --port another, or leave it out.`);
  });
  const origin = `http://${HOST}:${(server.address() as AddressInfo).port}`;
  // Without it, any page or other user of this machine could have an App of theirs saved as ours.
  const state = randomBytes(16).toString('hex');
  const action = `${webUrl}${org ? `/organizations/${org}` : ''}/settings/apps/new?state=${state}`;
  const form = formPage(action, { ...manifest, redirect_url: `${origin}/done` }, factsOf(manifest, org, file));

  // Kept, so that a save that failed can be tried again.
  let app: RegisteredApp | undefined;
  async function complete(code: string): Promise<Registered> {
    app ??= await redeemCode(apiUrl, code);
    await requireRoom(file, env);
    const { GHE_HOST, GHE_PROTOCOL } = env;
    try {
      saveCredentials(file, app, { CALLISTO_PUBLIC_URL: publicUrl, GHE_HOST, GHE_PROTOCOL });
    } catch (error) {
      throw new InputError(`Cannot write ${file.path} (${messageOf(error)}). Mend that, then reload the page.`);
    }
    return { appId: app.id, slug: app.slug, installUrl: `${app.html_url}/installations/new`, envFile: file.path };
  }

  const done = new Promise<Registered>((resolve) => {
    // A reload joins the attempt that is under way, as the code works only once.
    let attempt: Promise<Registered> | undefined;
    async function finish(code: string, response: ServerResponse): Promise<void> {
      try {
        const registered = await (attempt ??= complete(code));
        response.writeHead(303, { ...HEADERS, location: registered.installUrl }).end();
        server.close();
        // Browsers open spare connections, which would keep the process alive.
        response.once('close', () => server.closeAllConnections());
        resolve(registered);
      } catch (error) {
        attempt = undefined;
        onSetback(messageOf(error));
        response.writeHead(502, HEADERS).end(messagePage('The App is not set up yet', messageOf(error)));
      }
    }
    server.on('request', ({ url = '' }, response) => {
      const asked = URL.parse(url, origin);
      const code = asked?.searchParams.get('code');
      if (asked?.searchParams.get('state') !== state)
        response.writeHead(403, HEADERS).end(messagePage('Wrong address', 'Open the one that the terminal shows.'));
      else if (asked.pathname === '/done' && code) void finish(code, response);
      else response.writeHead(200, HEADERS).end(form);
    });
  });
  return { url: `${origin}/?state=${state}`, done };
}
