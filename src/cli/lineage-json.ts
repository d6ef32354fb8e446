import type { Asset, ColumnEdge, Estate } from '../estate/index.js';

export const renderedSql = ({ definition }: Asset): string | undefined =>
  definition.kind === 'query' ? definition.full.sql : undefined;

const edgeJson = ({ asset, column, file, line, evidence }: ColumnEdge) => ({ asset, column, file, line, evidence });

// Field by field, so that nothing internal becomes part of the contract by accident.
function assetJson(asset: Asset, sql: boolean) {
  const { id, kind, name, relation, location, status, problems, parents } = asset;
  return {
    id,
    kind,
    name,
    relation,
    file: location.file,
    line: location.line,
    status,
    reasons: problems,
    parents,
    namedTables: asset.namedTables,
    open: asset.shape.some((column) => typeof column !== 'string'),
    openParents: asset.openParents,
    columns: asset.columns.map(({ name, line, type, sources }) => ({
      name,
      line,
      type,
      sources: sources.map(edgeJson),
    })),
    rowSources: asset.rowSources.map(edgeJson),
    sql: sql ? renderedSql(asset) : undefined,
  };
}

/** The JSON of `callisto lineage`. */
export function lineageJson({ projects, problems }: Estate, assets: readonly Asset[], sql: boolean): object {
  return { projects, assets: assets.map((asset) => assetJson(asset, sql)), problems };
}
