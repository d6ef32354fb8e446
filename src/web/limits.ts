import type { Context } from 'hono';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import type { Env } from './access/gate.js';
import { HttpError } from './errors.js';

/** Behind a proxy every request has its address, so the last one that it forwards tells them apart. */
export const addressOf = ({ env, req }: Context<Env>): string =>
  `${env.incoming.socket.remoteAddress} ${req.header('x-forwarded-for')?.split(',').at(-1)?.trim().slice(0, 64) ?? ''}`;

/** So many uses for each key in a period. */
export class RateLimit {
  private readonly limiter;

  constructor(
    points: number,
    seconds: number,
    private readonly subject: string,
  ) {
    this.limiter = new RateLimiterMemory({ points, duration: seconds });
  }

  async spend(key: string): Promise<void> {
    await this.limiter.consume(key).catch((refused: unknown) => {
      throw refused instanceof RateLimiterRes ? this.refusal(refused) : refused;
    });
  }

  /** Refuses as `spend` would, and spends nothing. */
  async requireSome(key: string): Promise<void> {
    const state = await this.limiter.get(key);
    if (state?.remainingPoints === 0 && state.msBeforeNext > 0) throw this.refusal(state);
  }

  private refusal({ msBeforeNext }: RateLimiterRes): HttpError {
    const seconds = Math.ceil(msBeforeNext / 1000);
    const message = `Too many ${this.subject}. Try again in ${seconds} seconds.`;
    return new HttpError(429, message, { 'retry-after': String(seconds) });
  }
}
