// Past sql's index, which the web app's bundle cannot load.
import { DIALECT, type DialectName, DIALECTS } from '../sql/dialects/index.js';
import type { Dataset } from './observation.js';

/** A warehouse has several spellings of its account, so its tables are known by their names alone. */
const WAREHOUSES = new Map(DIALECTS.flatMap((name) => DIALECT[name].namespaces.map((scheme) => [scheme, name])));

/** Beside dbt's ids, a dataset's is its key after the first of these, and a reader's its own id after the second. */
export const DATASET_ID = 'dataset.';
export const READER_ID = 'reader.';

export const warehouseOf = (namespace: string): DialectName | undefined =>
  WAREHOUSES.get(namespace.toLowerCase().split(':', 1)[0] ?? '');

/** The key of a dbt asset's relation, `database.schema.name`. */
export const relationDataset = (dialect: DialectName, relation: string): string =>
  `${dialect}:${relation.replace(/["`]/g, '').toLowerCase()}`;

/** `namespace` and `name` are as OpenLineage spells them. */
export function datasetOf(namespace: string, name: string): Dataset {
  const warehouse = warehouseOf(namespace);
  const key = warehouse
    ? relationDataset(warehouse, name)
    : `${namespace.replace(/\/+$/, '')}/${name.replace(/^\/+|\/+$/g, '')}`;
  return { key, namespace, name };
}

/** As people say it: `raw.orders` for a table's key or relation, and the whole key for anything else. */
export const shortName = (dataset: string): string =>
  dataset.includes('/') ? dataset : dataset.replace(/^\w+:/, '').toLowerCase().split('.').slice(-2).join('.');

export { tableName } from '../estate/relations.js';
