import { type Command, InvalidArgumentError } from 'commander';
import { withdrawSecrets } from '../secrets/index.js';
import type { Format } from './options.js';
import { warn } from './output.js';

export interface BrowserOptions {
  readonly format: Format;
  readonly port?: number;
  readonly open: boolean;
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 0 to 65535.');
}

export function withBrowserOptions(command: Command, usualPort = '4747, or else a free one'): Command {
  return command
    .option('--port <port>', `the port to serve on (default: ${usualPort})`, parsePort)
    .option('--no-open', 'print the address without opening a browser');
}

/** The address must have been printed, for those who have no browser here. */
export async function openInBrowser(url: string): Promise<void> {
  const { default: open } = await import('open');
  // The browser inherits the environment.
  withdrawSecrets();
  const onFailure = () => warn('Could not open a browser. Go to the address above.');
  await open(url).then((browser) => browser.once('error', onFailure), onFailure);
}
