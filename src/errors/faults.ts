import { RemoteError } from '../git/index.js';
import { isBusy, isDiskFull } from '../store/index.js';
import { TransientError } from './transient.js';

/** Whether something failed for a reason that time, or the operator, will take away. */
export const isTransientFault = (error: unknown): boolean =>
  error instanceof TransientError || error instanceof RemoteError || isBusy(error) || isDiskFull(error);
