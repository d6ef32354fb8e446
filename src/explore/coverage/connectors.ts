import { CONNECTORS } from '../../connectors/index.js';
import { DAY } from '../../runtime/durations.js';
import type { FeedState } from '../../runtime/index.js';
import type { ConnectorHealth, FeedHealth } from './facts.js';

const STALE_MS = 2 * DAY;

const WORST_FIRST = ['failing', 'stale', 'healthy'] as const;

function healthOf({ feed, watermark, succeededAt, problem }: FeedState, now: number): FeedHealth {
  const isFresh = watermark !== undefined && now - watermark <= STALE_MS;
  const state = problem !== undefined ? 'failing' : isFresh ? 'healthy' : 'stale';
  return { name: feed, state, dataUpTo: watermark, succeededAt, problem };
}

export function connectorHealth(states: readonly FeedState[], now: number): ConnectorHealth[] {
  return CONNECTORS.flatMap(({ name, feeds: source }) => {
    if (!source) return [];
    const { origin, adds, setUp } = source;
    const feeds = states.filter(({ feed }) => feed.split('/')[0] === origin).map((feed) => healthOf(feed, now));
    const ends = feeds.flatMap(({ dataUpTo }) => dataUpTo ?? []);
    const state = WORST_FIRST.find((each) => feeds.some((feed) => feed.state === each)) ?? 'not-connected';
    return { name, adds, setUp, state, dataUpTo: ends.length > 0 ? Math.min(...ends) : undefined, feeds };
  });
}
