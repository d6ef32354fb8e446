import type { Logger } from 'probot';
import { withSoundMirror } from '../git/index.js';
import type { Attempt } from '../jobs/handler.js';
import { indexLane } from './jobs.js';

interface Mirroring {
  readonly dataDir: string;
  readonly repositoryId: number;
  readonly attempt: Attempt;
  readonly log: Logger;
}

/** For work that fetches into a mirror and reads it. A new mirror lacks the default branch, so that is indexed again. */
export function usingMirror<T>({ dataDir, repositoryId, attempt, log }: Mirroring, work: () => Promise<T>): Promise<T> {
  return withSoundMirror(dataDir, repositoryId, work, async (repair) => {
    log.warn({ repositoryId, repair }, 'Mended a damaged mirror');
    if (repair === 'discarded') await attempt.queue.repeat(indexLane(repositoryId), `repair by job ${attempt.id}`);
  });
}
