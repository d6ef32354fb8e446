import type { Asset, ColumnEdge, Estate } from '../estate/index.js';
import { renderTerminalTemplate } from './templates.js';
import { code, joined, oneLine, type Text } from './text.js';

/** Longer names push their own sources along, not everyone's. */
const MAX_NAME_WIDTH = 40;

/** Each asset's columns with their sources, for a terminal. */
export function renderLineage(estate: Estate, assets: readonly Asset[], options: { readonly colour: boolean }): string {
  const names = new Map(estate.assets.map(({ id, name }) => [id, name]));
  const nameOf = (id: string): string => names.get(id) ?? id;
  const view = { assets: assets.map((asset) => assetView(asset, nameOf)), problems: estate.problems.map(problemView) };
  return renderTerminalTemplate('lineage', view, options.colour);
}

function assetView(asset: Asset, nameOf: (id: string) => string): object {
  const list = (parts: readonly Text[]): Text | undefined => (parts.length > 0 ? joined(parts, ', ') : undefined);
  const edges = (found: readonly ColumnEdge[]): Text | undefined =>
    list(
      found.map(({ asset: parent, column, evidence }) => [
        code(`${nameOf(parent)}.${column}`),
        evidence === 'parsed' ? '' : ` (${evidence})`,
      ]),
    );
  const width = Math.min(MAX_NAME_WIDTH, Math.max(0, ...asset.columns.map(({ name }) => oneLine(name).length)));
  const isOpen = asset.shape.some((column) => typeof column !== 'string');
  return {
    name: asset.name,
    kind: asset.kind,
    relation: asset.relation,
    where: `${asset.location.file}:${asset.location.line}`,
    status: { complete: undefined, partial: 'partly analysed', failed: 'not analysed' }[asset.status],
    parents: list([...new Set([...asset.parents, ...asset.namedTables])].map((id) => code(nameOf(id)))),
    columns: asset.columns.map(({ name, sources }) => ({
      name: sources.length > 0 ? oneLine(name).padEnd(width) : name,
      sources: edges(sources),
    })),
    isOpen,
    openParents: list(asset.openParents.map((id) => code(nameOf(id)))),
    rowSources: edges(asset.rowSources),
    problems: asset.problems.map(problemView),
  };
}

function problemView({ severity, file, line, message, fix }: Estate['problems'][number]): object {
  const isFault = severity === 'fault';
  return {
    label: isFault ? 'error' : 'unknown',
    colour: isFault ? 'red' : 'magenta',
    where: `${file}:${line}`,
    message,
    fix,
  };
}
