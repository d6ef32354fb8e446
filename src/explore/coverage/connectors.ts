import { DAY } from '../../runtime/durations.js';
import type { FeedState } from '../../runtime/index.js';
import type { ConnectorHealth, FeedHealth } from './facts.js';

const STALE_MS = 2 * DAY;

/** By the first part of their feeds' names. */
const CONNECTORS = {
  snowflake: {
    name: 'Snowflake',
    adds: 'Bytes scanned and credits for each run, and who reads each column.',
    setUp: 'Run `callisto setup snowflake`, then set `CALLISTO_SNOWFLAKE_ACCOUNT` and its credentials.',
  },
  airflow: {
    name: 'Airflow',
    adds: 'Which tasks ran, failed or ran late.',
    setUp: 'Set `CALLISTO_AIRFLOW_URL` and its credentials.',
  },
  openlineage: {
    name: 'OpenLineage',
    adds: 'Lineage and runs of jobs outside dbt.',
    setUp: 'Send events to `/api/v1/lineage`, or run `callisto ingest openlineage`.',
  },
  dbt: {
    name: 'dbt artifacts',
    adds: "Each model's duration and rows, and the columns of sources.",
    setUp: 'Send them to `/api/v1/dbt`, or run `callisto ingest dbt`.',
  },
};

const WORST_FIRST = ['failing', 'stale', 'healthy'] as const;

function healthOf({ feed, watermark, succeededAt, problem }: FeedState, now: number): FeedHealth {
  const isFresh = watermark !== undefined && now - watermark <= STALE_MS;
  const state = problem !== undefined ? 'failing' : isFresh ? 'healthy' : 'stale';
  return { name: feed, state, dataUpTo: watermark, succeededAt, problem };
}

export function connectorHealth(states: readonly FeedState[], now: number): ConnectorHealth[] {
  return Object.entries(CONNECTORS).map(([system, connector]) => {
    const feeds = states.filter(({ feed }) => feed.split('/')[0] === system).map((feed) => healthOf(feed, now));
    const ends = feeds.flatMap(({ dataUpTo }) => dataUpTo ?? []);
    const state = WORST_FIRST.find((each) => feeds.some((feed) => feed.state === each)) ?? 'not-connected';
    return { ...connector, state, dataUpTo: ends.length > 0 ? Math.min(...ends) : undefined, feeds };
  });
}
