export { readWebConfig, type WebConfig } from './access/config.js';
export type { Env } from './access/gate.js';
export { bearerIn, isSameSecret } from './access/secrets.js';
export { errorHandler } from './errors.js';
export { ingestRoutes } from './ingest.js';
export { type LocalSite, startLocalServer } from './local-server.js';
export { listenerOf, serverSite } from './site.js';
