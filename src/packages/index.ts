export { pruneDownloads } from './cache.js';
export type { GitAccess } from './git-routes.js';
export type { PackageRequests } from './lock.js';
export { identityOf, type Request, termsOf, withoutCredentials } from './request.js';
export { type Description, type Resolution, type Resolved, PackageResolver } from './resolver.js';
