import type { Edge, Site, SiteColumn } from '../ask/index.js';
import type { Links } from './links.js';
import type { Direction, Link, Place } from './shapes.js';

interface ColumnPath {
  readonly links: readonly Link[];
  readonly sites: readonly Site[];
  /** The ids of the nodes that it also passes through, and that were left out. */
  readonly omitted: ReadonlySet<string>;
}

/** In each direction. More cannot be read on a screen. */
const MAX_NODES = 20;
const MAX_COLUMNS = 150;
/** Next to any one column, so that a wide union leaves room for the way to the sources. */
const MAX_BRANCHES = 6;

const placeOf = ({ site, column }: SiteColumn): Place => ({ asset: site.node.asset, column });
const keyOf = ({ site, column }: SiteColumn): string => JSON.stringify([site.node.asset, column?.toLowerCase()]);

/** Follows a column's value, nearest first. Downstream, it ends at a reader whose rows the column decides. */
async function follow(
  all: Links,
  start: SiteColumn,
  direction: Direction,
  within?: ReadonlySet<string>,
): Promise<ColumnPath> {
  const links = new Map<string, Link>();
  const sites = new Map<string, Site>();
  const omitted = new Set<string>();
  const seen = new Set([keyOf(start)]);
  const queue = [start];
  for (const here of queue) {
    const room = Math.min(MAX_NODES, sites.size + MAX_BRANCHES);
    const fits = ({ site: { node } }: Edge) => within?.has(node.asset) ?? (sites.has(node.asset) || sites.size < room);
    for (const edge of await all.edges(here, direction)) {
      const { site, column, via, evidence, job } = edge;
      if (direction === 'up' && via === 'rows') continue;
      const isNew = !seen.has(keyOf(edge));
      if (isNew && (seen.size > MAX_COLUMNS || !fits(edge))) {
        omitted.add(site.node.asset);
        continue;
      }
      sites.set(site.node.asset, site);
      const [from, to] = direction === 'up' ? [edge, here] : [here, edge];
      const key = keyOf(from) + keyOf(to);
      if (!links.has(key)) links.set(key, { from: placeOf(from), to: placeOf(to), via, evidence, job });
      seen.add(keyOf(edge));
      if (isNew && column !== undefined) queue.push({ site, column });
    }
  }
  return { links: [...links.values()], sites: [...sites.values()], omitted };
}

/** Through the nodes whose ids are `within`, or else through as many as can be read. */
export async function columnPath(links: Links, start: SiteColumn, within?: ReadonlySet<string>): Promise<ColumnPath> {
  const [up, down] = [await follow(links, start, 'up', within), await follow(links, start, 'down', within)];
  return {
    links: [...up.links, ...down.links],
    sites: [...up.sites, ...down.sites],
    omitted: new Set([...up.omitted, ...down.omitted]),
  };
}
