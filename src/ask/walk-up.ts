import { type Asset, type ColumnEdge, inputsOf, isBuilt, sameName } from '../estate/index.js';
import type { Reached, TrailEnd } from './answer.js';
import { evidenceAt, nodeOf, placeKey, type Site, type Sites, type SiteColumn } from './sites.js';

/** A site on the way up, and what is wanted of it. Columns are in lower case. */
export interface Stop {
  readonly site: Site;
  readonly columns: Set<string>;
  /** Those of `columns` whose values reach the start; the others only decide rows. */
  readonly values: Set<string>;
  /** Any of its columns may matter. */
  anyColumn: boolean;
  readonly inputs: Set<string>;
}

export interface Trail {
  /** By id. */
  readonly stops: ReadonlyMap<string, Stop>;
  /** Without the start. What feeds its value comes first. */
  readonly reached: readonly Reached[];
  readonly ends: readonly TrailEnd[];
}

/** Without a column, `whole` wants all of them, and otherwise only the rows are wanted. */
interface Edge extends SiteColumn, Pick<Reached, 'via' | 'evidence' | 'job'> {
  readonly whole?: boolean;
}

type Visit = Edge & Pick<Reached, 'depth' | 'through'>;

async function parsedEdges(sites: Sites, asset: Asset, { column, whole }: Visit, isFirst: boolean): Promise<Edge[]> {
  const edges: Edge[] = [];
  const add = async (id: string, edge: Omit<Edge, 'site'>) => {
    const site = await sites.byId(id);
    if (site) edges.push({ site, ...edge });
  };
  const follow = async (found: readonly ColumnEdge[], via: Edge['via']) => {
    for (const edge of found) await add(edge.asset, { column: edge.column, via, evidence: edge.evidence });
  };
  const wanted = asset.columns.filter(({ name }) => whole === true || sameName(name, column ?? ''));
  const sources = wanted.flatMap((each) => each.sources);
  await follow(sources, 'value');
  if (whole === true || (column !== undefined && wanted.length === 0))
    for (const id of asset.openParents) await add(id, { column, whole, via: 'value', evidence: 'inferred' });
  if (!isFirst) return edges;

  await follow(asset.rowSources, 'rows');
  for (const id of inputsOf(asset)) {
    if (asset.status !== 'complete') await add(id, { whole: true, via: 'unknown', evidence: 'declared' });
    else if (!edges.some(({ site }) => site.node.asset === id)) await add(id, { via: 'rows', evidence: 'parsed' });
  }
  return edges;
}

async function observedEdges(sites: Sites, key: string, { column, whole }: Visit): Promise<Edge[]> {
  const edges: Edge[] = [];
  for (const { from, fromColumn, toColumn, job, evidence } of await sites.outside.flows('to', key)) {
    const feedsIt = toColumn !== undefined && (whole === true || sameName(toColumn, column ?? ''));
    const site = await sites.ofDataset(from);
    if (site.key === key) continue;
    if (toColumn !== undefined && !feedsIt) {
      if (column === undefined) edges.push({ site, via: 'rows', evidence, job });
      continue;
    }
    const via = fromColumn === undefined ? 'unknown' : feedsIt ? 'value' : 'rows';
    edges.push({ site, column: fromColumn, whole: fromColumn === undefined, via, evidence, job });
  }
  return edges;
}

async function edgesUp(sites: Sites, visit: Visit, isFirst: boolean): Promise<Edge[]> {
  const { asset, key } = visit.site;
  if (asset && isBuilt(asset)) return parsedEdges(sites, asset, visit, isFirst);
  if (key !== undefined)
    return (await observedEdges(sites, key, visit)).map((edge) => ({
      ...edge,
      evidence: evidenceAt(visit.site, edge.evidence),
    }));
  return (await sites.readsOf(visit.site)).map((read) => {
    const whole = read.column === undefined;
    return { ...read, whole, via: whole ? 'unknown' : 'value' };
  });
}

/** What directly feeds a column, or any part of a site. */
export const edgesInto = (sites: Sites, target: SiteColumn): Promise<Edge[]> =>
  edgesUp(sites, { ...target, whole: target.column === undefined, via: 'value', evidence: 'parsed', depth: 0 }, true);

function endAt({ site: { node, asset, key, mapped }, inputs }: Stop): TrailEnd[] {
  const end = (kind: TrailEnd['kind'], reason: string) => [{ asset: node.asset, name: node.name, kind, reason }];
  if (asset && isBuilt(asset)) {
    if (asset.status === 'complete') return [];
    const why = asset.problems[0]?.message ?? '';
    return end(
      'unanalysed',
      `\`${node.name}\` could not be fully analysed, so any of its inputs may matter. ${why}`.trim(),
    );
  }
  if (inputs.size > 0 || key === undefined) return [];
  return mapped
    ? end('no-writer', `Nothing is recorded of what feeds \`${node.name}\`.`)
    : end('unmapped', `\`${asset ? node.name : key}\` is not mapped, so nothing is known of it or of what feeds it.`);
}

/** Follows values and row dependencies to the sources, and on through what jobs outside dbt were seen to do. */
export async function walkUp(sites: Sites, start: SiteColumn): Promise<Trail> {
  const stops = new Map<string, Stop>();
  const reached = new Map<string, Reached>();
  const guesses = new Map<string, TrailEnd>();
  const seen = new Set<string>();
  const byValue: Visit[] = [
    { ...start, whole: start.column === undefined, via: 'value', evidence: 'parsed', depth: 0 },
  ];
  const byRows: Visit[] = [];

  // A row dependency leads only to row dependencies, so each column is first reached by its most direct edge.
  for (const queue of [byValue, byRows]) {
    for (const visit of queue) {
      const { site, column, whole, via, evidence, job, depth, through } = visit;
      const { asset: id, name } = site.node;
      const place = placeKey({ asset: id, column });
      if (seen.has(`${place} ${whole === true}`)) continue;
      seen.add(`${place} ${whole === true}`);
      if (depth > 0 && !reached.has(place))
        reached.set(place, { ...nodeOf(visit), via, evidence, job, depth, through });

      const known = stops.get(id);
      const stop = known ?? { site, columns: new Set(), values: new Set(), anyColumn: false, inputs: new Set() };
      stops.set(id, stop);
      stop.anyColumn ||= whole === true;
      if (column !== undefined) stop.columns.add(column.toLowerCase());
      if (column !== undefined && via !== 'rows') stop.values.add(column.toLowerCase());

      for (const edge of await edgesUp(sites, visit, !known)) {
        const parent = edge.site.node;
        if (parent.asset !== id) stop.inputs.add(parent.asset);
        if (edge.evidence === 'inferred') {
          const reason = `The link from \`${parent.name}\` to \`${name}\` is inferred from names.`;
          guesses.set(reason, { asset: parent.asset, name: parent.name, kind: 'inferred', reason });
        }
        const next = {
          ...edge,
          via: via === 'rows' ? via : edge.via,
          depth: depth + 1,
          through: { asset: id, column },
        };
        (next.via === 'rows' ? byRows : byValue).push(next);
      }
    }
  }
  return { stops, reached: [...reached.values()], ends: [...[...stops.values()].flatMap(endAt), ...guesses.values()] };
}
