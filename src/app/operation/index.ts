export { Feeds, Jobs, Marks } from '../../store/index.js';
export { freeBytes, readiness } from './readiness.js';
export type { Observer } from './observer.js';
