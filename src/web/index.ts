export { WEB_SECRETS } from '../secrets/index.js';
export { readWebConfig } from './access/config.js';
export { ingestRoutes } from './ingest.js';
export { type LocalSite, startLocalServer } from './local-server.js';
export { serverSite } from './server-site.js';
