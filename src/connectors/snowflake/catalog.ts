import type { Dataset, Observations, SchemaColumn, Sighting } from '../../runtime/index.js';
import { Collector } from './collector.js';
import { type Catalog, linksOf } from './lineage.js';
import { columnNamed, tableNamed } from './names.js';
import { COLUMN, DEPENDENCY, TABLE_COLUMN, VIEW } from './rows.js';
import { outline } from './statement.js';

const tableOf = (row: Record<'table_catalog' | 'table_schema' | 'table_name', string>): Dataset =>
  tableNamed(row.table_catalog, row.table_schema, row.table_name);

/** Sizes and schemas, dated by each table's last change, from TABLES joined to COLUMNS. */
export function observeTables(rows: readonly unknown[]): Observations {
  const tables = new Map<string, Sighting & { columns: SchemaColumn[] }>();
  for (const row of TABLE_COLUMN.array().parse(rows)) {
    const dataset = tableOf(row);
    const { last_altered: at, row_count, bytes } = row;
    const key = `${at} ${dataset.key}`;
    const table = tables.get(key) ?? { dataset, origin: 'snowflake', at, rows: row_count, bytes, columns: [] };
    if (row.column_name) table.columns.push({ name: columnNamed(row.column_name), type: row.data_type });
    tables.set(key, table);
  }
  // COLUMNS may lag behind TABLES, and no table has no columns.
  return {
    sightings: [...tables.values()].map((table) =>
      table.columns.length > 0 ? table : { ...table, columns: undefined },
    ),
  };
}

/** What views select from: rows of OBJECT_DEPENDENCIES, and of COLUMNS for the relations that they reference. */
export class ViewSources {
  readonly catalog: Catalog;
  readonly parents = new Map<string, Dataset[]>();

  constructor(dependencies: readonly unknown[] = [], columns: readonly unknown[] = []) {
    for (const row of DEPENDENCY.array().parse(dependencies)) {
      const { key } = tableNamed(row.referencing_database, row.referencing_schema, row.referencing_object_name);
      const parent = tableNamed(row.referenced_database, row.referenced_schema, row.referenced_object_name);
      this.parents.set(key, [...(this.parents.get(key) ?? []), parent]);
    }
    const catalog = new Map<string, string[]>();
    for (const row of COLUMN.array().parse(columns)) {
      const { key } = tableOf(row);
      if (row.column_name) catalog.set(key, [...(catalog.get(key) ?? []), row.column_name]);
    }
    this.catalog = catalog;
  }
}

/** Column flows from each view's definition, and table flows for the dependencies that it does not explain. */
export function observeViews(rows: readonly unknown[], at: number, sources = new ViewSources()): Observations {
  const collector = new Collector();
  for (const row of VIEW.array().parse(rows)) {
    const view = tableOf(row);
    const place = { database_name: row.table_catalog, schema_name: row.table_schema };
    const parents = sources.parents.get(view.key) ?? [];
    const { links, complete } = linksOf(outline(row.view_definition ?? ''), place, sources.catalog);
    const parsed = complete || parents.length === 0 ? links : [];
    for (const link of parsed) collector.flow(link, view, { job: view.name, evidence: 'parsed', at });
    for (const from of parents.filter(({ key }) => !parsed.some((link) => link.from.key === key)))
      collector.flow({ from }, view, { job: view.name, evidence: 'observed', at });
  }
  return collector.observations;
}
