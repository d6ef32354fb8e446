import type { Descriptor } from '../connector.js';

export const dbt: Descriptor = {
  name: 'dbt artifacts',
  feeds: {
    origin: 'dbt',
    adds: "Each model's duration and rows, and the columns of sources.",
    setUp: 'Send them to `/api/v1/dbt`, or run `callisto ingest dbt`.',
  },
};
