import { pino } from 'pino';
import type { ProbotOctokit } from 'probot';
import { z } from 'zod';
import { anySet } from '../../environment/index.js';
import { examine, type Finding, type Outcome, outcome } from '../../setup/doctor/index.js';
import { AppClient } from '../client.js';
import { readServerConfig, type ServerConfig } from '../config.js';
import { statusOf } from '../errors.js';
import { GRANTS, missingEvents, missingPermissions } from './grants.js';
import { checkInstallation, INSTALLATION } from './installation.js';
import { checkLastDelivery, checkWebhook } from './webhook.js';

const APP = GRANTS.extend({
  slug: z.string(),
  html_url: z.string(),
  client_id: z.string().optional(),
  owner: z.object({ login: z.string().optional(), type: z.string().optional() }).nullable(),
});

interface SignedIn {
  readonly config: ServerConfig;
  readonly octokit: ProbotOctokit;
  readonly app: z.infer<typeof APP>;
}

/** What the web app's variables say. */
export interface Site {
  readonly publicUrl?: string;
  readonly client?: { readonly id: string; readonly callbackUrl: string };
}

const REACH = 'Check that this machine reaches GitHub, and GHE_HOST if you use Enterprise Server.';

function settingsPage({ config, app: { owner, slug } }: SignedIn): string {
  return `${config.webUrl}${owner?.type === 'Organization' ? `/organizations/${owner.login}` : ''}/settings/apps/${slug}`;
}

function nothingMissing(missing: readonly string[], fix: string): Outcome {
  if (missing.length === 0) return outcome.ok('It has all that app.yml lists.');
  return outcome.problem(`The App lacks ${missing.join(', ')}.`, fix);
}

function checkSignIn({ app }: SignedIn, { client }: Site, settingsUrl: string): Outcome {
  if (!client) return outcome.notSetUp('It opens the web app.', 'See "Turn on the web app" in docs/setup.md.');
  if (app.client_id !== undefined && app.client_id !== client.id)
    return outcome.problem("GITHUB_CLIENT_ID is not this App's.", `Set it to ${app.client_id}.`);
  return outcome.notChecked(
    'Only a sign-in tries the client secret and the callback address.',
    `Sign in once. If that fails, check that "Callback URL" is ${client.callbackUrl} at ${settingsUrl}.`,
  );
}

async function checkInstallations({ config, octokit, app }: SignedIn): Promise<Finding[]> {
  let installations: z.infer<typeof INSTALLATION>[] = [];
  const listing = await examine('GitHub installations', REACH, async () => {
    installations = INSTALLATION.array().parse(
      await octokit.paginate(octokit.rest.apps.listInstallations, { per_page: 100 }),
    );
    return outcome.problem('There are none.', `Install the App at ${app.html_url}/installations/new.`);
  });
  if (installations.length === 0) return [listing];
  const findings: Finding[] = [];
  // One at a time, as GitHub asks.
  for (const installation of installations) {
    const subject = `GitHub installation on ${installation.account?.login ?? installation.id}`;
    const fix = "Check that this machine reaches GitHub, git's proxy settings, and the organisation's IP allow list.";
    findings.push(
      await examine(subject, fix, (signal) => checkInstallation(octokit, config.apiUrl, installation, signal)),
    );
  }
  return findings;
}

async function checkApp(signedIn: SignedIn, site: Site): Promise<Finding[]> {
  const { octokit, app } = signedIn;
  const settingsUrl = settingsPage(signedIn);
  const place = { settingsUrl, publicUrl: site.publicUrl };
  const page = `${settingsUrl}/permissions`;
  const activate = `Check that the webhook is active at ${settingsUrl}.`;
  return [
    { subject: 'GitHub permissions', ...nothingMissing(missingPermissions(app), `Grant them at ${page}.`) },
    { subject: 'GitHub events', ...nothingMissing(missingEvents(app), `Subscribe to them at ${page}.`) },
    ...(await checkInstallations(signedIn)),
    await examine('GitHub webhook', activate, () => checkWebhook(octokit, place)),
    await examine('GitHub deliveries', activate, () => checkLastDelivery(octokit, place)),
    { subject: 'GitHub sign-in', ...checkSignIn(signedIn, site, settingsUrl) },
  ];
}

async function signIn(config: ServerConfig): Promise<SignedIn | undefined> {
  const octokit = await new AppClient(config, pino({ level: 'silent' })).probot.auth();
  try {
    return { config, octokit, app: APP.parse((await octokit.rest.apps.getAuthenticated()).data) };
  } catch (error) {
    if (statusOf(error) === 401 || statusOf(error) === 404) return undefined;
    throw error;
  }
}

/** It only reads, bar the short-lived token that it takes for each installation. */
export async function checkGitHub(env: NodeJS.ProcessEnv, site: Site): Promise<Finding[]> {
  const subject = 'GitHub App';
  if (!anySet(env, ['APP_ID', 'PRIVATE_KEY', 'PRIVATE_KEY_PATH', 'WEBHOOK_SECRET'])) {
    const fix = 'Run `callisto setup github`, or run this in the folder that has its .env.';
    return [{ subject, ...outcome.notSetUp('`callisto serve` needs one.', fix) }];
  }
  let signedIn: SignedIn | undefined;
  const key = await examine(subject, REACH, async () => {
    const config = readServerConfig(env);
    signedIn = await signIn(config);
    if (signedIn) return outcome.ok(`${config.webUrl} accepts the key as that of ${signedIn.app.slug}.`);
    return outcome.problem(
      `${config.webUrl} does not accept the key as that of App ${config.appId}.`,
      'Check APP_ID, that the key is still listed under "Private keys" in the App\'s settings, and this machine\'s clock.',
    );
  });
  if (signedIn) return [key, ...(await checkApp(signedIn, site))];
  const rest = outcome.notChecked(
    'Permissions, events, installations and the webhook need the key.',
    'Mend that first.',
  );
  return [key, { subject: 'GitHub settings', ...rest }];
}
