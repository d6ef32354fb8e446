export { ingestRoutes } from './ingest.js';
export { type LocalSite, startLocalServer } from './local-server.js';
