import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../../errors/input.js';
import type { Impact } from '../../impact/index.js';
import { hasRuns, openStoreToRead, type Store } from '../../store/index.js';
import { openHistory, repositoryKeyOf } from '../index.js';
import { jobRuntimes, type RuntimeContext } from './job-runtimes.js';
import { withOutside } from './outside.js';

export interface WarehouseRequest extends Omit<RuntimeContext, 'history'> {
  /** Whose versions label the runs. Without it they are told apart by their statements. */
  readonly repositoryKey?: string;
  /** False where the report's readers may not learn the warehouse's costs or users. */
  readonly showWarehouse?: boolean;
}

/** An error may quote what is stored. */
const REASON_WITHHELD = 'the cause is withheld, as this repository is public';

/** The report goes out without what the store would have added, and says so. */
function unavailable(impact: Impact, reason: string): Impact {
  return { ...impact, jobs: undefined, outline: undefined, runHistory: { state: 'unavailable', reason } };
}

/** Adds what the store knows: consumers beyond dbt, coverage, and each changed job's runtime. It never throws. */
export async function withWarehouse(store: Store, analysed: Impact, request: WarehouseRequest): Promise<Impact> {
  const { showWarehouse = true, repositoryKey = '' } = request;
  // Consumers that were found stay in the report, and in its verdict, even if the runs cannot be read.
  let known = analysed;
  try {
    await setImmediate();
    const { jobs = [], ...impact } = await withOutside(store, analysed, { showWarehouse });
    known = impact;
    await setImmediate();
    if (!(await hasRuns(store))) return impact;
    if (!showWarehouse) return { ...impact, runHistory: { state: 'withheld' } };
    const runtime = await jobRuntimes(store, jobs, { ...request, history: openHistory(store, repositoryKey) });
    return { ...impact, runtime, runHistory: { state: 'connected' } };
  } catch (error) {
    return unavailable(known, showWarehouse ? messageOf(error) : REASON_WITHHELD);
  }
}

/** The same for a checkout, whose store is not open. */
export async function withStoredWarehouse(
  dataDir: string,
  analysed: Impact,
  request: WarehouseRequest & { readonly project?: string },
): Promise<Impact> {
  let store: Store | undefined;
  try {
    store = await openStoreToRead(dataDir);
    const repositoryKey = await repositoryKeyOf(store, request.project);
    return await withWarehouse(store, analysed, { ...request, repositoryKey });
  } catch (error) {
    return unavailable(analysed, messageOf(error));
  } finally {
    await store?.destroy();
  }
}
