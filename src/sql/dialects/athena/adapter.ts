import type { Adapter } from '../traits.js';
import { adapter as trino } from '../trino/adapter.js';

export const adapter: Adapter = {
  ...trino,
  materializations: [],
  layoutSettings: ['partitioned_by', 'bucketed_by'],
  incremental: {
    strategies: ['insert_overwrite', 'append', 'merge', 'microbatch'],
    defaultStrategy: 'insert_overwrite',
    byName: ['insert_overwrite', 'append', 'merge', 'microbatch'],
    byQueryColumns: [],
    byPartition: [],
    microbatchNeedsKey: false,
    laysOutStaging: false,
  },
  seeds: { ...trino.seeds, reload: 'replace' },
};
