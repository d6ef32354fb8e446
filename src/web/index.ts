export { ingestRoutes } from './ingest.js';
