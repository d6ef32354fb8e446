import type { SlackHost, SlackSurface } from './bolt.js';
import type { SlackConfig } from './config.js';

export { readSlackConfig } from './config.js';

/** Bolt is loaded only by a server that has Slack set up. */
export async function openSlack(config: SlackConfig, host: SlackHost): Promise<SlackSurface> {
  return (await import('./bolt.js')).openBolt(config, host);
}
