/** Reads SQL that another system ran, for every connector. */
export { type InnerQuery, type Outline, outline } from './outline.js';
export { OPEN, type ParsedRead, readsOf } from './reads.js';
