import { examine, type Finding, type Outcome, outcome } from '../setup/doctor/index.js';
import { readSlackConfig, type SlackConfig } from './config.js';

/** As in slack-manifest.yml. */
const SCOPES = ['app_mentions:read', 'chat:write'];
const SEE = 'Check that this machine reaches Slack, and the token. See docs/questions.md.';

async function clientFor({ apiUrl }: SlackConfig, token: string) {
  const { LogLevel, webApi } = await import('@slack/bolt');
  const once = { retryConfig: { retries: 0 }, rejectRateLimitedCalls: true, timeout: 10_000 };
  return new webApi.WebClient(token, { ...once, slackApiUrl: apiUrl, logLevel: LogLevel.ERROR });
}

async function checkBot(config: SlackConfig): Promise<Outcome> {
  const scopes = (await (await clientFor(config, config.botToken)).auth.test()).response_metadata?.scopes;
  const fix = 'Under "OAuth & Permissions", give the bot the scopes in slack-manifest.yml, then reinstall the app.';
  if (!scopes) return outcome.notChecked('Slack accepts it, but did not list its scopes.', fix);
  const missing = SCOPES.filter((scope) => !scopes.includes(scope));
  if (missing.length > 0) return outcome.problem(`It lacks ${missing.join(' and ')}.`, fix);
  return outcome.ok(`Slack accepts it, with ${SCOPES.join(' and ')}.`);
}

async function checkTransport(config: SlackConfig): Promise<Outcome> {
  const { transport } = config;
  if (transport.kind === 'http')
    return outcome.notChecked(
      'Only an event from Slack tries the signing secret.',
      'With the server running, check that "Event Subscriptions" shows its /slack/events as verified.',
    );
  // The socket is not opened: it would take events from the running server.
  await (await clientFor(config, transport.appToken)).apps.connections.open();
  return outcome.ok('Slack offers a socket for the app-level token.');
}

export async function checkSlack(env: NodeJS.ProcessEnv): Promise<Finding[]> {
  let config: SlackConfig | undefined;
  const bot = await examine('Slack bot token', SEE, () => {
    config = readSlackConfig(env);
    return config ? checkBot(config) : outcome.notSetUp('It answers questions in Slack.', 'See docs/questions.md.');
  });
  const valid = config;
  return valid ? [bot, await examine('Slack events', SEE, () => checkTransport(valid))] : [bot];
}
