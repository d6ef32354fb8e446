import { RemoteError } from '../git/index.js';
import { isBusy, isDiskFull } from '../store/index.js';

/** Whether git or the store failed for a reason that time, or the operator, will take away. */
export const isPassingFault = (error: unknown): boolean =>
  error instanceof RemoteError || isBusy(error) || isDiskFull(error);
