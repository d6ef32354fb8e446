import { setTimeout as sleep } from 'node:timers/promises';
import type { SocketModeReceiver } from '@slack/bolt';
import type { Logger } from 'pino';

const MAX_WAIT_MS = 60_000;

/**
 * Connects, and connects again whenever the socket closes, until `signal` is aborted. Bolt's own reconnection throws
 * where nothing can catch it when a token is revoked, which would end the GitHub App too.
 */
export async function stayConnected(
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
