export type * from './asset.js';
export * from './lists.js';
export * from './lookup.js';
export * from './graph.js';
export * from './nearest.js';
