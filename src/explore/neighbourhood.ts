import type { Site } from '../ask/index.js';
import { columnPath } from './column-path.js';
import { columnsOf, statusOf } from './detail.js';
import { Links } from './links.js';
import type { Direction, GraphNode, Link, Neighbourhood, Place } from './shapes.js';
import { siteOf, type View } from './view.js';

interface NeighbourhoodRequest extends Place {
  /** Ids of the nodes to show more neighbours of. Naming one again shows the next few. */
  readonly expand: Readonly<Record<Direction, readonly string[]>>;
}

const DIRECTIONS: readonly Direction[] = ['up', 'down'];
/** How many neighbours of one node are added at a time. */
const STEP = 8;
/** Unasked, a side gains a further level only while it stays this small. */
const SIDE_NODES = 12;
const SIDE_LEVELS = 2;

const idOf = (site: Site): string => site.node.asset;

async function side(links: Links, focus: Site, direction: Direction): Promise<Site[]> {
  const direct = (await links.neighbours(focus, direction)).map(({ site }) => site);
  if (direct.length > STEP) return direct.slice(0, STEP);
  let found = new Map(direct.map((site) => [idOf(site), site]));
  for (let level = 1; level < SIDE_LEVELS; level++) {
    const wider = new Map(found);
    for (const near of found.values())
      for (const { site } of await links.neighbours(near, direction)) wider.set(idOf(site), site);
    if (wider.size > SIDE_NODES) break;
    found = wider;
  }
  return [...found.values()];
}

async function expand(
  links: Links,
  drawn: Map<string, Site>,
  wanted: NeighbourhoodRequest['expand'],
  preferred?: ReadonlySet<string>,
): Promise<void> {
  let waiting = DIRECTIONS.flatMap((direction) => wanted[direction].map((id) => ({ id, direction })));
  // One expansion may draw the node that another names.
  for (let before = Infinity; waiting.length < before;) {
    before = waiting.length;
    const later: typeof waiting = [];
    for (const expansion of waiting) {
      const site = drawn.get(expansion.id);
      if (!site) later.push(expansion);
      const neighbours = site ? await links.neighbours(site, expansion.direction) : [];
      const rank = (other: Site) => (preferred?.has(idOf(other)) ? 0 : 1);
      const hidden = neighbours.map((edge) => edge.site).filter((other) => !drawn.has(idOf(other)));
      for (const other of hidden.sort((a, b) => rank(a) - rank(b)).slice(0, STEP)) drawn.set(idOf(other), other);
    }
    waiting = later;
  }
}

/** What lies around one asset. Its cost depends on what is drawn, and not on the size of the estate. */
export async function neighbourhood(view: View, request: NeighbourhoodRequest): Promise<Neighbourhood> {
  const focus = await siteOf(view, request.asset);
  const own = (await columnsOf(view, focus)).map(({ name }) => name);
  const column = own.find((name) => name.toLowerCase() === request.column?.toLowerCase()) ?? request.column;
  const links = new Links(view.sites);
  const outline = column === undefined ? undefined : await columnPath(links, { site: focus, column });
  const along = outline?.sites ?? [];
  // Beside a long path, the neighbours that are not on it would only be in the way.
  const near =
    along.length > SIDE_NODES ? [] : [...(await side(links, focus, 'up')), ...(await side(links, focus, 'down'))];
  const drawn = new Map([focus, ...near, ...along].map((site) => [idOf(site), site]));
  await expand(links, drawn, request.expand, outline?.omitted);
  const path = outline && (await columnPath(links, { site: focus, column }, new Set(drawn.keys())));

  const onPath = (path?.links ?? []).flatMap(({ from, to }) => [from, to]);
  const edges = new Map<string, Link>();
  const nodes: GraphNode[] = [];
  for (const [id, site] of drawn) {
    const hidden = { up: 0, down: 0 };
    for (const direction of DIRECTIONS)
      for (const { site: other, via, evidence, job } of await links.neighbours(site, direction)) {
        const [from, to] = direction === 'up' ? [idOf(other), id] : [id, idOf(other)];
        const link = { from: { asset: from }, to: { asset: to }, via, evidence, job };
        if (drawn.has(idOf(other))) edges.set(JSON.stringify([from, to]), link);
        else hidden[direction]++;
      }
    const lit = onPath.flatMap((place) => (place.asset === id ? (place.column ?? []) : []));
    const listed = id === request.asset ? [...own, ...lit] : lit;
    const columns = [...new Map(listed.map((name) => [name.toLowerCase(), name])).values()];
    nodes.push({
      ...site.node,
      materialized: site.asset?.build?.materialized,
      status: statusOf(site),
      columns,
      hidden,
    });
  }
  return {
    focus: { asset: request.asset, column },
    nodes,
    edges: [...edges.values()],
    path: path?.links ?? [],
    pathCut: path !== undefined && path.omitted.size > 0,
  };
}
