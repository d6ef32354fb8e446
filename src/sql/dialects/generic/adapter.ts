import { type Adapter, DBT_SEED_TYPES } from '../traits.js';

/** What dbt itself does, where an adapter changes nothing. */
export const adapter: Adapter = {
  parent: null,
  macros: {},
  quotesByDefault: true,
  targetAliases: {},
  informationSchemaIn: 'database',
  typeLabels: { STRING: 'TEXT' },
  listsNestedFields: false,
  materializations: ['materialized_view'],
  layoutSettings: [],
  partitionsByField: false,
  incremental: {
    strategies: ['append', 'merge', 'delete+insert', 'insert_overwrite', 'microbatch'],
    defaultStrategy: 'append',
    byName: [],
    byQueryColumns: [],
    byPartition: [],
    microbatchNeedsKey: false,
    laysOutStaging: false,
  },
  seeds: { reload: 'insert', bareHeaders: 'any', types: DBT_SEED_TYPES },
};
