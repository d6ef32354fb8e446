export { openStore, type Store, StoreError } from './database.js';
export type { Schema } from './schema.js';
