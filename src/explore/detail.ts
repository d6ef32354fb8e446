import type { Site } from '../ask/index.js';
import { isBuilt, isEphemeral, queriesOf } from '../estate/index.js';
import type { AssetDetail } from './shapes.js';
import { siteOf, type View } from './view.js';

/** A freshness check tells of no columns, so the newest sighting may not list them. */
const SIGHTINGS_READ = 20;

export const statusOf = ({ asset, key, mapped }: Site): AssetDetail['status'] =>
  key !== undefined && mapped !== true ? 'unmapped' : (asset?.status ?? 'complete');

/** For what dbt does not build, also those that a connector has seen and that its readers name. */
export async function columnsOf({ sites }: View, { asset, key }: Site): Promise<AssetDetail['columns']> {
  const own = (asset?.columns ?? []).map(({ name, type }) => ({ name, type }));
  if (key === undefined || (asset && isBuilt(asset))) return own;
  const seen = (await sites.outside.sightings(key, SIGHTINGS_READ)).find(({ columns }) => columns)?.columns ?? [];
  const readings = asset ? await sites.graph.readersOf(asset.id) : [];
  const read = readings.flatMap(({ values, rows }) => [...values, ...rows]).map(({ column }) => ({ name: column }));
  const columns = new Map<string, AssetDetail['columns'][number]>();
  for (const column of [...seen, ...own, ...read])
    columns.set(column.name.toLowerCase(), { ...column, ...columns.get(column.name.toLowerCase()) });
  return [...columns.values()];
}

/** Jinja leaves blank lines and trailing spaces that nobody wrote. */
const tidy = (sql: string): string =>
  sql
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();

export async function describeAsset(view: View, id: string): Promise<AssetDetail> {
  const site = await siteOf(view, id);
  const { node, asset, key } = site;
  const consumer = asset ? undefined : await view.sites.graph.consumer(id);
  const consumers = asset ? await view.sites.graph.consumersOf(id) : [];
  const built = asset !== undefined && isBuilt(asset);
  return {
    ...node,
    materialized: asset?.build?.materialized,
    status: statusOf(site),
    relation: asset?.relation ?? key,
    columns: await columnsOf(view, site),
    open: built ? asset.status !== 'complete' || asset.openParents.length > 0 : key !== undefined,
    sql: (asset ? queriesOf(asset) : []).map(({ sql }, index) => ({
      branch: index === 0 ? 'full' : 'incremental',
      text: tidy(sql),
    })),
    problems: (asset ?? consumer)?.problems ?? [],
    tests: consumers.filter(({ kind }) => kind === 'test').length,
    hasVersions: built && view.commit !== undefined,
    canRun: key !== undefined && !(asset && isEphemeral(asset)),
  };
}
