import type { Traits } from '../traits.js';
import { trino } from '../trino/index.js';
import { adapter } from './adapter.js';

/** Athena's queries run on Trino. Its tables are declared in Hive's words. */
export const athena: Traits = {
  ...trino,
  namespaces: ['awsathena', 'athena'],
  types: { ...trino.types, synonyms: { ...trino.types.synonyms, string: 'varchar' } },
  adapter,
};
