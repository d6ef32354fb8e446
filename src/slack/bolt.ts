import type { IncomingMessage, ServerResponse } from 'node:http';
import { App, HTTPReceiver, type Logger as BoltLogger, LogLevel, SocketModeReceiver, webApi } from '@slack/bolt';
import type { Logger } from 'pino';
import { InputError } from '../errors/input.js';
import type { Queue, Worker } from '../jobs/queue.js';
import type { Workspace } from '../project/workspace.js';
import type { Turns } from '../questions/conversations/index.js';
import { Answerer, type Post } from './answerer.js';
import type { SlackConfig } from './config.js';
import { stayConnected } from './socket.js';

export interface SlackHost {
  readonly workspace: Workspace;
  readonly turns: Turns;
  readonly log: Logger;
  readonly retryMs: number;
}

/** Shares the server's port and its queue. */
export interface SlackSurface {
  /** Says whether the request was its own. */
  route(request: IncomingMessage, response: ServerResponse): boolean;
  before(others: Worker): Worker;
  start(queue: Queue): void;
  stop(): void;
}

const EVENTS_PATH = '/slack/events';
const REQUEST_TIMEOUT_MS = 10_000;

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

export async function openBolt(
  config: SlackConfig,
  { workspace, turns, log, retryMs }: SlackHost,
): Promise<SlackSurface> {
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

  const post: Post = async (channel, thread_ts, message) => {
    const inert = { parse: 'none', link_names: false, unfurl_links: false, unfurl_media: false } as const;
    await client.chat.postMessage({ channel, thread_ts, ...message, ...inert });
  };
  const answerer = new Answerer(channels, workspace, turns, post, log);
  const stopping = new AbortController();
  return {
    route(request, response) {
      const isEvent = request.method === 'POST' && request.url?.split('?')[0] === EVENTS_PATH;
      if (!isEvent || !(receiver instanceof HTTPReceiver)) return false;
      receiver.requestListener(request, response);
      return true;
    },
    before: (others) => answerer.before(others),
    start(queue) {
      // Bolt acknowledges an event before it calls this.
      app.event('app_mention', ({ body }) => answerer.hear(body, queue));
      if (receiver instanceof SocketModeReceiver) void stayConnected(receiver, retryMs, log, stopping.signal);
    },
    stop: () => stopping.abort(),
  };
}
