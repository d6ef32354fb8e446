import { LIMITS, MEGABYTE } from './limits.js';

/** A package cannot be had. The message completes "The package is not installed: …", and holds no credentials. */
export class Unavailable extends Error {
  override readonly name = 'Unavailable';
}

/** The host is down, busy or out of reach, so the same request may succeed later. */
export class Outage extends Unavailable {}

export const tooLarge = (bytes: number): Unavailable =>
  new Unavailable(`it is larger than the limit of ${bytes / MEGABYTE} MB`);

export const tooManyFiles = (): Unavailable => new Unavailable(`it holds more than the limit of ${LIMITS.files} files`);

/** Turns a refusal into a value. Any other error is a bug or a failed disk, and is thrown on. */
export function refusal(error: unknown): Unavailable {
  if (error instanceof Unavailable) return error;
  throw error;
}
