export type * from './impact.js';
export { VERDICTS } from './impact.js';
export { compareEstates } from './compare.js';
