import { setTimeout as sleep } from 'node:timers/promises';
import type { ProbotOctokit } from 'probot';
import { z } from 'zod';

const FAILED_REQUEST = z.object({ status: z.number() });
const ADDS_ANNOTATIONS = z.object({ output: z.object({ annotations: z.array(z.unknown()).min(1) }) });

/** The HTTP status of a request that failed. Octokit gives 500 to one that got no answer. */
export const statusOf = (error: unknown): number | undefined => FAILED_REQUEST.safeParse(error).data?.status;

export const isOutage = (error: unknown): boolean => (statusOf(error) ?? 0) >= 500;

/** A request that failed may have been carried out, so one that adds something is never simply sent again. */
const isRepeatable = (request: { readonly method: string; readonly url: string }): boolean =>
  request.method === 'POST' ? request.url.endsWith('/access_tokens') : !ADDS_ANNOTATIONS.safeParse(request).success;

/** Sends a repeatable request again after each of these waits, while GitHub fails or does not answer. */
export function retryOutages(octokit: Pick<ProbotOctokit, 'hook'>, delaysMs: readonly number[]): void {
  octokit.hook.wrap('request', async (send, request) => {
    for (const delayMs of isRepeatable(request) ? delaysMs : []) {
      try {
        return await send(request);
      } catch (error) {
        if (!isOutage(error)) throw error;
      }
      await sleep(delayMs);
    }
    return send(request);
  });
}
