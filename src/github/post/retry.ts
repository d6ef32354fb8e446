import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../errors/input.js';
import { TransientError } from '../../errors/transient.js';
import { isOutage } from '../patience.js';
import { rateLimitWait } from '../rate-limit.js';

export interface Patience {
  /** The wait before a first retry. */
  readonly retryMs: number;
  readonly say: (line: string) => void;
}

const BACK_OFF = [1, 3, 9, 27];
/** A runner is paid for while it waits. */
const LONGEST_WAIT_MS = 300_000;

const inSeconds = (ms: number): string => `${Math.ceil(ms / 1000)} s`;

/** Does all of `work` again after an outage or a rate limit, so it must look before it writes. */
export async function patiently<T>(
  { retryMs, say }: Patience,
  work: () => Promise<T>,
  mayPass: (error: unknown) => boolean = isOutage,
): Promise<T> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      const [asked, factor] = [rateLimitWait(error), BACK_OFF[attempt]];
      if (asked !== undefined && (asked > LONGEST_WAIT_MS || factor === undefined)) {
        throw new InputError(`GitHub's rate limit holds for another ${inSeconds(asked)}. Re-run the job after that.`);
      }
      if (factor === undefined || (asked === undefined && !mayPass(error))) throw error;
      const waitMs = Math.max(asked ?? 0, factor * retryMs);
      const failure =
        error instanceof TransientError ? 'The analysis could not be completed' : 'A request to GitHub failed';
      const cause = asked === undefined ? failure : "GitHub's rate limit is reached";
      say(`${cause}. Trying again in ${inSeconds(waitMs)}.`);
      await sleep(waitMs);
    }
  }
}
