export type * from './impact.js';
export { VERDICTS } from './impact.js';
export { unaffected } from './outline.js';
export { compareEstates, verdictOf } from './compare.js';
