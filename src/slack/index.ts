import type { SlackServices } from './bolt.js';
import type { SlackConfig } from './config.js';

export { readSlackConfig, type SlackConfig } from './config.js';

/** Bolt is loaded only by a server that has Slack set up. */
export async function openSlack(config: SlackConfig, services: SlackServices) {
  return (await import('./bolt.js')).openBolt(config, services);
}
