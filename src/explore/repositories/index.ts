export { InstalledRepositories } from './installed.js';
export { LocalProject } from './local.js';
export type { Catalogue, Indexing, ListedRepository, ServedRepository } from './repository.js';
