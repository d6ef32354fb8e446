import type { Site, Target } from '../../ask/index.js';
import type { Links } from './links.js';
import type { Direction, Link, Place } from './shapes.js';

export interface ColumnPath {
  readonly links: readonly Link[];
  readonly sites: readonly Site[];
  readonly cut: boolean;
}

/** In each direction. More cannot be read on a screen. */
const MOST_NODES = 30;
const MOST_COLUMNS = 120;

const placeOf = ({ site, column }: Target): Place => ({ asset: site.node.asset, column });
const keyOf = ({ site, column }: Target): string => JSON.stringify([site.node.asset, column?.toLowerCase()]);

/** Follows a column's value, nearest first. Downstream, it ends at a reader whose rows the column decides. */
async function follow(all: Links, start: Target, direction: Direction): Promise<ColumnPath> {
  const links = new Map<string, Link>();
  const sites = new Map<string, Site>();
  const seen = new Set([keyOf(start)]);
  const queue = [start];
  let cut = false;
  for (const here of queue) {
    for (const edge of await all.edges(here, direction)) {
      const { site, column, via, evidence, job } = edge;
      if (direction === 'up' && via === 'rows') continue;
      const isNew = !seen.has(keyOf(edge));
      if (isNew && (seen.size > MOST_COLUMNS || (sites.size >= MOST_NODES && !sites.has(site.node.asset)))) {
        cut = true;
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
  return { links: [...links.values()], sites: [...sites.values()], cut };
}

export async function columnPath(links: Links, start: Target): Promise<ColumnPath> {
  const [up, down] = [await follow(links, start, 'up'), await follow(links, start, 'down')];
  return { links: [...up.links, ...down.links], sites: [...up.sites, ...down.sites], cut: up.cut || down.cut };
}
