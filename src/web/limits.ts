import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { Refusal } from './http.js';

/** So many uses for each key in a period. */
export class Allowance {
  private readonly limiter;

  constructor(
    points: number,
    seconds: number,
    private readonly subject: string,
  ) {
    this.limiter = new RateLimiterMemory({ points, duration: seconds });
  }

  async spend(key: string): Promise<void> {
    try {
      await this.limiter.consume(key);
    } catch (refused) {
      if (!(refused instanceof RateLimiterRes)) throw refused;
      const seconds = Math.ceil(refused.msBeforeNext / 1000);
      const message = `Too many ${this.subject}. Try again in ${seconds} seconds.`;
      throw new Refusal(429, message, { 'retry-after': String(seconds) });
    }
  }

  async refund(key: string): Promise<void> {
    await this.limiter.reward(key);
  }
}
