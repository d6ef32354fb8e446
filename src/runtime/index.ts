export { datasetOf, relationDataset, warehouseOf } from './dataset.js';
export type * from './observation.js';
export * from './version.js';
export { coverage, feedStatuses } from './coverage.js';
export { outsideReach } from './outside.js';
export { withOutsideReach } from './outside-merge.js';
export {
  type AssetRun,
  firstRuns,
  type Matchable,
  type MatchedRun,
  matchRuns,
  type PlaceOf,
  placesOn,
} from './match.js';
export type { MergedRun } from './merged-run.js';
