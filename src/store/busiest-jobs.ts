import { sql } from 'kysely';
import type { Store } from './database.js';

/**
 * What has run since a time, by the dataset written or else by one of `nodes`, the longest-running in all first. Both
 * look-ups start from an index, so older runs are not read.
 */
export async function busiestJobs(
  store: Store,
  nodes: readonly string[],
  since: number,
): Promise<{ dataset?: string; node?: string }[]> {
  const { rows } = await sql<{ dataset: string; node: string | null }>`
    select dataset, max(node) as node, total(details ->> 'duration') as spent from runs
    where dataset in (select key from datasets) and started_at >= ${since} group by dataset, origin
    union all
    select '', node, total(details ->> 'duration') from runs indexed by runs_by_node
    where node in (select value from json_each(${JSON.stringify(nodes)})) and node is not null
      and started_at >= ${since} group by node, origin
    order by spent desc`.execute(store);
  return rows.map(({ dataset, node }) => ({ dataset: dataset || undefined, node: node ?? undefined }));
}
