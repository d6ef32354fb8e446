export const MEGABYTE = 2 ** 20;

export const LIMITS = {
  /** One response, or one git fetch. */
  downloadBytes: 64 * MEGABYTE,
  unpackedBytes: 256 * MEGABYTE,
  files: 20_000,
  /** For one project, transitive ones included. */
  packages: 100,
  redirects: 5,
  requestSeconds: 60,
  /** For all the downloads of one analysis. */
  totalSeconds: 180,
  /** How long an answer that can change is reused: the hub's versions, a branch's commit. */
  freshSeconds: 600,
} as const;
