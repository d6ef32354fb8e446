import type { Logger } from 'probot';
import type { Attempt } from '../jobs/handler.js';
import type { Mirror } from '../project/mirror.js';
import { indexLane } from './jobs.js';

/** For work that fetches into a mirror and reads it. A new mirror lacks the default branch, so that is indexed again. */
export function usingMirror<T>(mirror: Mirror, attempt: Attempt, log: Logger, work: () => Promise<T>): Promise<T> {
  const { repositoryId } = mirror;
  return mirror.withRepair(work, async (repair) => {
    log.warn({ repositoryId, repair }, 'Mended a damaged mirror');
    if (repair === 'discarded') await attempt.queue.repeat(indexLane(repositoryId), `repair by job ${attempt.id}`);
  });
}
