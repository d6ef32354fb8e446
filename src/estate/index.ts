export type * from './asset.js';
export type * from './consumer.js';
export type * from './estate.js';
export * from './lists.js';
export * from './lookup.js';
export * from './graph.js';
export * from './nearest.js';
export * from './projects.js';
export * from './selection.js';
