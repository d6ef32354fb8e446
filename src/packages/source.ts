import { z } from 'zod';
import type { DownloadCache } from './cache.js';
import type { Network } from './network.js';

/** A package is kept as one value, so no name in an archive ever becomes a path on disk. */
export const FILES = z.array(
  z.tuple([
    z.string(),
    z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('link'), target: z.string() }),
      z.object({
        kind: z.literal('held'),
        id: z.string(),
        content: z.union([z.string(), z.object({ error: z.string() })]),
      }),
    ]),
  ]),
);
export type Files = z.infer<typeof FILES>;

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
