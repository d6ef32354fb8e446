export type * from './asset.js';
export * from './lookup.js';
