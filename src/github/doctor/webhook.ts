import type { ProbotOctokit } from 'probot';
import { z } from 'zod';
import { type Outcome, outcome } from '../../setup/doctor/index.js';
import { WEBHOOK_PATH } from '../config.js';

const HOOK = z.object({
  url: z.url().optional().catch(undefined),
  content_type: z.string().optional(),
  /** Masked. */
  secret: z.string().nullish(),
  insecure_ssl: z.coerce.number().optional(),
});

const DELIVERIES = z.array(z.object({ delivered_at: z.string(), status: z.string(), status_code: z.int() }));

export interface Place {
  /** The App's page on GitHub. */
  readonly settingsUrl: string;
  readonly publicUrl?: string;
}

export async function checkWebhook(app: ProbotOctokit, { settingsUrl, publicUrl }: Place): Promise<Outcome> {
  const hook = HOOK.parse((await app.rest.apps.getWebhookConfigForApp()).data);
  const expected = `${publicUrl ?? 'https://YOUR_HOST'}${WEBHOOK_PATH}`;
  const setUrl = `Set "Webhook URL" to ${expected} at ${settingsUrl}.`;
  if (!hook.url) return outcome.problem('The App has none.', setUrl);
  if (!hook.secret)
    return outcome.problem('It has no secret, so the server refuses it.', `Enter WEBHOOK_SECRET at ${settingsUrl}.`);
  if (hook.content_type !== 'json')
    return outcome.problem('It is not sent as JSON.', 'Set `content_type` to `json` with PATCH /app/hook/config.');
  if (hook.insecure_ssl)
    return outcome.warning(
      "GitHub does not verify the server's certificate.",
      `Enable SSL verification at ${settingsUrl}.`,
    );
  // The path of a relay is its password.
  const { origin, pathname } = new URL(hook.url);
  if (pathname.replace(/\/$/, '') !== WEBHOOK_PATH)
    return outcome.warning(
      `It goes to another path of ${origin} than ${WEBHOOK_PATH}.`,
      `Unless that is a relay: ${setUrl}`,
    );
  if (publicUrl && origin !== publicUrl)
    return outcome.warning(
      `It goes to ${origin}, not to CALLISTO_PUBLIC_URL.`,
      `Unless both reach the server: ${setUrl}`,
    );
  return outcome.ok(`It is set to ${origin}${WEBHOOK_PATH}.`);
}

/** GitHub never shows the secret again, so only a delivery tells whether it reaches the server and matches. */
export async function checkLastDelivery(app: ProbotOctokit, { settingsUrl }: Place): Promise<Outcome> {
  const [last] = DELIVERIES.parse((await app.rest.apps.listWebhookDeliveries({ per_page: 1 })).data);
  if (!last)
    return outcome.notChecked(
      'GitHub lists none, so the route to the server and WEBHOOK_SECRET are untried.',
      'With the server running, install the App or push a commit, then run this again.',
    );
  const { delivered_at, status, status_code } = last;
  if (status_code >= 200 && status_code < 300) return outcome.ok(`The last, at ${delivered_at}, was accepted.`);
  const advice =
    status_code === 400
      ? `Give WEBHOOK_SECRET and "Webhook secret" at ${settingsUrl} the same value.`
      : 'Start `callisto serve`, and let GitHub reach the webhook address.';
  return outcome.problem(
    `The last, at ${delivered_at}, failed: ${status}${status_code ? ` (HTTP ${status_code})` : ''}.`,
    `${advice} Then redeliver it at ${settingsUrl}/advanced.`,
  );
}
