import { GitNotFound, RemoteError } from '../git/index.js';
import { isBusy, isDiskFull } from '../store/index.js';
import { TransientError } from './transient.js';

/** Whether something failed for a reason that time, or the operator, will take away. */
export const isTransientFault = (error: unknown): boolean =>
  [TransientError, RemoteError, GitNotFound].some((kind) => error instanceof kind) ||
  isBusy(error) ||
  isDiskFull(error);
