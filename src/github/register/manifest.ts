import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';

const MANIFEST = z.looseObject({
  name: z.string(),
  url: z.url(),
  callback_urls: z.array(z.url()),
  hook_attributes: z.object({ url: z.url() }),
  default_events: z.array(z.string()),
  default_permissions: z.record(z.string(), z.enum(['read', 'write'])),
});

export type AppManifest = z.infer<typeof MANIFEST>;

/** GitHub's limit. */
const MAX_NAME_LENGTH = 34;

/** `app.yml`: the one list of what the App needs. */
export const readManifest = (): AppManifest =>
  MANIFEST.parse(parse(readFileSync(new URL('../../../app.yml', import.meta.url), 'utf8')));

export interface NewApp {
  /** The organisation that will own it. Without one, the person who registers it does. */
  readonly org?: string;
  /** The server's origin. Absent when only a relay reaches it. */
  readonly publicUrl?: string;
  /** Where GitHub sends webhooks, when that is not the server itself. */
  readonly webhookUrl?: string;
}

export function manifestFor({ org, publicUrl, webhookUrl }: NewApp): AppManifest {
  const manifest = readManifest();
  const origin = publicUrl ?? new URL(webhookUrl ?? manifest.url).origin;
  const moved = (address: string): string => origin + new URL(address).pathname;
  return {
    ...manifest,
    // No two Apps on a GitHub server can share a name.
    name: `${manifest.name} ${org ?? new URL(origin).hostname}`.slice(0, MAX_NAME_LENGTH),
    url: origin,
    callback_urls: publicUrl ? manifest.callback_urls.map(moved) : [],
    hook_attributes: { url: webhookUrl ?? moved(manifest.hook_attributes.url) },
  };
}
