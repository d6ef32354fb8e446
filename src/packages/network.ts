import { Outage, tooLarge, Unavailable } from './errors.js';
import { LIMITS } from './limits.js';
import { allowedUrl, type Policy } from './policy.js';

/** The downloads of one analysis, which share a deadline. */
export class Network {
  readonly #deadline = Date.now() + LIMITS.totalSeconds * 1000;

  constructor(readonly policy: Policy) {}

  /** Every request goes through here. The work is told to stop when its time is up. */
  async dial<T>(host: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.policy.offline) throw new Unavailable('CALLISTO_OFFLINE forbids downloading it');
    const left = this.#deadline - Date.now();
    if (left <= 0) throw new Outage(`downloads took longer than the limit of ${LIMITS.totalSeconds} s`);
    const signal = AbortSignal.timeout(Math.min(left, LIMITS.requestSeconds * 1000));
    try {
      return await work(signal);
    } catch (error) {
      if (error instanceof Unavailable) throw error;
      throw new Outage(`${host} ${signal.aborted ? 'took too long' : 'could not be reached'}`, { cause: error });
    }
  }

  /** The body, and where it was found in the end. No credentials are sent. */
  async download(address: string): Promise<{ readonly url: URL; readonly body: Buffer }> {
    let url = allowedUrl(this.policy, address);
    return this.dial(url.host, async (signal) => {
      for (let hops = 0; hops <= LIMITS.redirects; hops++) {
        const response = await fetch(url, { redirect: 'manual', signal });
        if (response.ok) return { url, body: await readBody(response) };
        await response.body?.cancel();
        const location = response.headers.get('location');
        const answer = `${url.host} answered with status ${response.status}`;
        if (isOutage(response)) throw new Outage(answer);
        if (location === null) throw new Unavailable(answer);
        url = allowedUrl(this.policy, new URL(location, url).href);
      }
      throw new Unavailable(`${url.host} redirected more than ${LIMITS.redirects} times`);
    });
  }
}

/** GitHub answers 403 as well as 429 at a rate limit. */
const isOutage = ({ status, headers }: Response): boolean =>
  status >= 500 ||
  status === 408 ||
  status === 429 ||
  (status === 403 && (headers.has('retry-after') || headers.get('x-ratelimit-remaining') === '0'));

async function readBody(response: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > LIMITS.downloadBytes) throw tooLarge(LIMITS.downloadBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
