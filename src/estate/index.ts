export type * from './asset.js';
