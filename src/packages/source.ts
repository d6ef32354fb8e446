import type { DownloadCache, Files } from './cache.js';
import type { Network } from './network.js';

/** What every source of packages works with. */
export interface Supply {
  readonly network: Network;
  readonly cache: DownloadCache;
  /** Which of a package's files are worth keeping. */
  readonly wanted: (file: string) => boolean;
}

export interface Release {
  /** A version number, a commit or an address. */
  readonly version: string;
  readonly files: Files;
}
