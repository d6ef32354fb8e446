/** Which faults pass by themselves, and so are worth trying again after they have been shown. */
import { TransientError } from '../errors/transient.js';
import { GitNotFound, RemoteError } from '../git/index.js';
import { PermanentError } from '../jobs/queue.js';
import { isBusy, isDiskFull } from '../store/index.js';
import { isOutage, statusOf } from './patience.js';
import { rateLimitWait } from './rate-limit.js';

/** The App has been uninstalled, or has lost this repository. */
export class Uninstalled extends PermanentError {}

/** Git and the API disagree for a moment after a push. */
export class HeadMoved extends Error {
  override readonly name = 'HeadMoved';
}

/** A 401 is a token that expired or was revoked. Each attempt has a new one. */
export const isTransient = (error: unknown): boolean =>
  isOutage(error) ||
  statusOf(error) === 401 ||
  rateLimitWait(error) !== undefined ||
  error instanceof HeadMoved ||
  [TransientError, RemoteError, GitNotFound].some((kind) => error instanceof kind) ||
  isBusy(error) ||
  isDiskFull(error);
