export { datasetOf, relationDataset, warehouseOf } from './dataset.js';
export type * from './observation.js';
export * from './version.js';
