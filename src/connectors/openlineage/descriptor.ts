import type { Descriptor } from '../connector.js';

export const openLineage: Descriptor = {
  name: 'OpenLineage',
  feeds: {
    origin: 'openlineage',
    adds: 'Lineage and runs of jobs outside dbt.',
    setUp: 'Send events to `/api/v1/lineage`, or run `callisto ingest openlineage`.',
  },
};
