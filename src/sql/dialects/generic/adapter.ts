import { type Adapter, DBT_SEED_TYPES } from '../traits.js';

/** What dbt itself does, or else what most adapters do. */
export const adapter: Adapter = {
  parent: null,
  macros: {},
  helpers: {},
  quotesByDefault: true,
  profile: {},
  targetAliases: {},
  informationSchemaIn: 'database',
  typeLabels: { STRING: 'TEXT' },
  listsNestedFields: false,
  materializations: ['materialized_view'],
  layoutSettings: [],
  partitionsByField: false,
  hiveTables: 'none',
  needsColumnNames: false,
  allowsSemicolon: [],
  incremental: {
    strategies: ['append', 'merge', 'delete+insert', 'insert_overwrite', 'microbatch'],
    // Most adapters match rows by a `unique_key` that is set.
    defaultStrategy: 'merge',
    byName: [],
    byQueryColumns: [],
    byPartition: [],
    microbatchNeedsKey: false,
    laysOutStaging: false,
    lastPartition: null,
  },
  seeds: { reload: 'insert', bareHeaders: 'any', types: DBT_SEED_TYPES },
};
