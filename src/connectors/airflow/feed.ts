import { z } from 'zod';
import { DAY, HOUR } from '../../runtime/durations.js';
import { iso } from '../../runtime/iso.js';
import { type Batch, ConnectorError, type SyncWindow } from '../connector.js';
import type { AirflowClient } from './client.js';
import { type AirflowSettings, instanceId, runOf, TASK_INSTANCE, type TaskInstance } from './tasks.js';

/** For clocks that disagree, and for rows that are committed late. */
const OVERLAP = HOUR;
/** Six weeks give each weekday enough runs to compare with. */
const FIRST_LOOK_BACK = 42 * DAY;
const PAGE_SIZE = '100';
const PASSES = 3;

const PAGE = z.object({ task_instances: z.array(TASK_INSTANCE), total_entries: z.number() });

/** Rows shift between pages as tasks change, and Airflow 2 cannot sort them at all. The count shows if any was missed. */
async function* pages(
  client: AirflowClient,
  filter: Readonly<Record<string, string>>,
  signal: AbortSignal,
): AsyncGenerator<TaskInstance[]> {
  const seen = new Set<string>();
  let expected = 0;
  for (let pass = 0; pass < PASSES; pass++) {
    for (let offset = 0, total = 1; offset < total;) {
      const query = new URLSearchParams({ ...filter, limit: PAGE_SIZE, offset: `${offset}` }).toString();
      const page = await client.get(`/dags/~/dagRuns/~/taskInstances?${query}`, PAGE, signal);
      total = page.total_entries;
      if (offset === 0) expected = total;
      if (page.task_instances.length === 0) break;
      offset += page.task_instances.length;
      for (const task of page.task_instances) seen.add(instanceId(task));
      yield page.task_instances;
    }
    if (seen.size >= expected) return;
  }
  throw new ConnectorError(`Airflow listed ${seen.size} of ${expected} task instances. The next sync will ask again.`);
}

/** The task instances that changed since the watermark, a day at a time, so that a long first sync can be resumed. */
export async function* readTasks(
  client: AirflowClient,
  settings: AirflowSettings,
  { watermark, now, signal }: SyncWindow,
): AsyncGenerator<Batch> {
  const sorted = (await client.detectVersion(signal)) === 3;
  const start = Math.min(now, watermark ?? now - FIRST_LOOK_BACK);
  for (let from = start, isLast = false; !isLast; from += DAY) {
    const to = Math.min(now, from + DAY);
    isLast = to === now;
    const filter = {
      updated_at_gte: iso(from === start ? from - OVERLAP : from),
      ...(!isLast && { updated_at_lte: iso(to) }),
      ...(sorted && { order_by: 'id' }),
    };
    for await (const tasks of pages(client, filter, signal))
      yield { observations: { runs: tasks.flatMap((task) => runOf(task, settings) ?? []) }, watermark: from };
    yield { observations: {}, watermark: to };
  }
}
