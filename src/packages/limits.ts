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

/** A package cannot be had. The message completes "The package is not installed: …", and holds no credentials. */
export class Unavailable extends Error {
  override readonly name = 'Unavailable';
}

export const tooLarge = (bytes: number): Unavailable =>
  new Unavailable(`it is larger than the limit of ${bytes / MEGABYTE} MB`);

export const tooManyFiles = (): Unavailable => new Unavailable(`it holds more than the limit of ${LIMITS.files} files`);

/** Turns a refusal into a value. Any other error is a bug or a failed disk, and is thrown on. */
export function refusal(error: unknown): Unavailable {
  if (error instanceof Unavailable) return error;
  throw error;
}
