export { AnalysisCache } from './cache.js';
export { openStore, type Store, StoreError } from './database.js';
export { type Job, Jobs, type NewJob } from './jobs.js';
export type { Schema } from './schema.js';
