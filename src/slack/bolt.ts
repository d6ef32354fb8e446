import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { App, HTTPReceiver, type Logger as BoltLogger, LogLevel, SocketModeReceiver, webApi } from '@slack/bolt';
import { Hono } from 'hono';
import type { Logger } from 'pino';
import { InputError } from '../errors/index.js';
import type { JobQueue } from '../jobs/handler.js';
import type { Recurring } from '../jobs/recurring.js';
import type { Workspace } from '../project/workspace.js';
import type { Turns } from '../questions/conversations/index.js';
import { SlackAnswerer, type Post } from './answerer.js';
import type { SlackConfig } from './config.js';

export interface SlackServices {
  readonly queue: JobQueue;
  readonly workspace: Workspace;
  readonly turns: Turns;
  readonly log: Logger;
  readonly retryMs: number;
}

const EVENTS_PATH = '/slack/events';
const REQUEST_TIMEOUT_MS = 10_000;
const MAX_WAIT_MS = 60_000;

/** Bolt's debug lines hold whole messages and the socket's secret address, so they are dropped. */
function boltLogger(log: Logger): BoltLogger {
  const ignore = () => undefined;
  const warn = (message: unknown) => log.warn({ detail: String(message) }, 'Bolt reported a problem');
  const getLevel = () => LogLevel.WARN;
  return { debug: ignore, info: ignore, warn, error: warn, setLevel: ignore, setName: ignore, getLevel };
}

/** A token that Slack refuses stops the server. An outage at Slack does not. */
async function checkToken(client: webApi.WebClient, log: Logger): Promise<void> {
  try {
    await client.auth.test();
  } catch (err) {
    if (err instanceof webApi.WebAPIPlatformError && /auth|token|account/.test(err.data.error)) {
      throw new InputError(
        `Slack refused CALLISTO_SLACK_BOT_TOKEN (${err.data.error}). Copy it again from "OAuth & Permissions".`,
      );
    }
    log.warn({ err }, 'Could not check the Slack token');
  }
}

export async function openBolt(config: SlackConfig, { workspace, queue, turns, log, retryMs }: SlackServices) {
  const { botToken, transport, apiUrl, channels } = config;
  const logger = boltLogger(log);
  // The queue does all retrying and waiting. Every client needs the address: each falls back to slack.com by itself.
  const clientOptions = {
    slackApiUrl: apiUrl,
    timeout: REQUEST_TIMEOUT_MS,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    logger,
  };
  const receiver =
    transport.kind === 'http'
      ? new HTTPReceiver({ signingSecret: transport.signingSecret, endpoints: EVENTS_PATH, logger })
      : new SocketModeReceiver({
          appToken: transport.appToken,
          autoReconnectEnabled: false,
          installerOptions: { clientOptions },
          logger,
        });
  // Given a token instead of `authorize`, Bolt would call Slack before it acknowledged the first event.
  const app = new App({
    receiver,
    authorize: () => Promise.resolve({ botToken }),
    convoStore: false,
    clientOptions,
    logger,
  });
  const client = new webApi.WebClient(botToken, clientOptions);
  await checkToken(client, log);
  if (channels.size === 0) log.warn('CALLISTO_SLACK_CHANNELS lists no channel, so no question in Slack is answered');

  const post: Post = async (channel, thread_ts, message) => {
    const inert = { parse: 'none', link_names: false, unfurl_links: false, unfurl_media: false } as const;
    await client.chat.postMessage({ channel, thread_ts, ...message, ...inert });
  };
  const answerer = new SlackAnswerer(channels, workspace, turns, post, log);
  // Bolt acknowledges an event before it calls this.
  app.event('app_mention', ({ body }) => answerer.enqueue(body, queue));

  const routes = new Hono<{ Bindings: HttpBindings }>();
  if (receiver instanceof HTTPReceiver) {
    routes.post(EVENTS_PATH, async ({ env: { incoming, outgoing } }, next) => {
      // Bolt throws on any other spelling of its path, such as one with a trailing slash.
      if (incoming.url?.split('?')[0] !== EVENTS_PATH) return next();
      receiver.requestListener(incoming, outgoing);
      await once(outgoing, 'close');
      return RESPONSE_ALREADY_SENT;
    });
  }

  function start(): Recurring[] {
    if (!(receiver instanceof SocketModeReceiver)) return [];
    const stopping = new AbortController();
    void stayConnected(receiver, retryMs, log, stopping.signal);
    return [{ stop: () => Promise.resolve(stopping.abort()) }];
  }
  return { routes, handlers: { 'slack-question': answerer }, start };
}

/**
 * Connects, and connects again whenever the socket closes, until `signal` is aborted. Bolt's own reconnection throws
 * where nothing can catch it when a token is revoked, which would end the GitHub App too.
 */
async function stayConnected(
  receiver: SocketModeReceiver,
  retryMs: number,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  signal.addEventListener('abort', () => void receiver.stop());
  for (let waitMs = retryMs; !signal.aborted; waitMs = Math.min(2 * waitMs, MAX_WAIT_MS)) {
    try {
      await receiver.start();
      log.info('Connected to Slack');
      waitMs = retryMs;
      await new Promise((resolve) => receiver.client.once('disconnected', resolve));
    } catch (err) {
      if (!signal.aborted) log.error({ err, waitMs }, 'Could not connect to Slack with CALLISTO_SLACK_APP_TOKEN');
    }
    await sleep(waitMs, undefined, { signal }).catch(() => undefined);
  }
}
