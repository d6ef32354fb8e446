/** Reads SQL that another system ran, for every connector. */
export { OPEN_SHAPE as OPEN } from '../../sql/index.js';
export { type InnerQuery, type StatementOutline, outline } from './outline.js';
export { type ParsedRead, readsOf } from './reads.js';
