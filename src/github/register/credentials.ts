/** From the code that GitHub hands back to the variables that `serve` reads. */
import { z } from 'zod';
import { InputError } from '../../errors/index.js';
import type { EnvFile } from '../../setup/index.js';
import { fetchOnlyFrom } from '../fetch.js';

const REGISTERED = z.object({
  id: z.int(),
  slug: z.string().regex(/^[\w.-]+$/),
  html_url: z.url({ protocol: /^https?$/ }),
  pem: z.string(),
  webhook_secret: z.string().nullable(),
  client_id: z.string(),
  client_secret: z.string(),
});

export type RegisteredApp = z.infer<typeof REGISTERED>;

const CREDENTIALS = ['APP_ID', 'PRIVATE_KEY', 'PRIVATE_KEY_PATH', 'WEBHOOK_SECRET'];
const SIGN_IN = ['GITHUB_CLIENT_ID', 'GITHUB_CLIENT_SECRET'];

/** GitHub gives an App's secrets once, so whatever could keep them from being saved and used is found beforehand. */
export async function requireRoom(file: EnvFile, env: NodeJS.ProcessEnv): Promise<void> {
  const reason = await file.distrust();
  if (reason)
    throw new InputError(
      `The App's secrets would go to ${file.path}, but ${reason}. Run this in a folder of its own, where you will run \`callisto serve\`.`,
    );
  const saved = file.read();
  const taken = [...CREDENTIALS, ...SIGN_IN].filter((name) => saved[name]?.trim() || env[name]?.trim());
  if (taken.length > 0)
    throw new InputError(
      `${taken.join(', ')} ${taken.length === 1 ? 'is' : 'are'} already set, in ${file.path} or the environment. \`callisto doctor\` checks that App. To register another, run this in another folder, with none of them set.`,
    );
  file.requireWritable();
}

/** The code works once, within an hour. It is as secret as the key, so no error quotes it. */
export async function redeemCode(apiUrl: string, code: string): Promise<RegisteredApp> {
  const address = `${apiUrl}/app-manifests/${encodeURIComponent(code)}/conversions`;
  const init = { method: 'POST', headers: { accept: 'application/vnd.github+json' } };
  const response = await fetchOnlyFrom(apiUrl)(address, init).catch(() => {
    throw new InputError(`${apiUrl} could not be reached. Check the network, then reload the page in your browser.`);
  });
  if (response.status === 404)
    throw new InputError(
      "GitHub no longer accepts this registration: its code was used, or is over an hour old. Delete the App in GitHub's settings, and open the first address again.",
    );
  const app = REGISTERED.safeParse(await response.json().catch(() => undefined)).data;
  if (response.ok && app) return app;
  throw new InputError(
    `GitHub did not hand over the App's credentials (HTTP ${response.status}). Reload the page in your browser to try again.`,
  );
}

/** `settings` are what else the server needs. Each is written unless the file has it. */
export function saveCredentials(file: EnvFile, app: RegisteredApp, settings: NodeJS.Dict<string>): void {
  const saved = file.read();
  const variables = {
    APP_ID: String(app.id),
    // On one line, which every reader of such files takes.
    PRIVATE_KEY: Buffer.from(app.pem).toString('base64'),
    WEBHOOK_SECRET: app.webhook_secret,
    // Sign-in needs an address to come back to.
    ...(settings.CALLISTO_PUBLIC_URL && { GITHUB_CLIENT_ID: app.client_id, GITHUB_CLIENT_SECRET: app.client_secret }),
    ...Object.fromEntries(Object.entries(settings).filter(([name]) => !saved[name]?.trim())),
  };
  const given = Object.entries(variables).flatMap(([name, value]) => (value ? [[name, value] as const] : []));
  file.append(`The GitHub App ${app.slug}, from \`callisto setup github\`.`, Object.fromEntries(given));
}
