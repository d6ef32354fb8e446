export { datasetOf, relationDataset, shortName, warehouseOf } from './dataset.js';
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
  spellingsOf,
} from './match.js';
export type { MergedRun } from './merged-run.js';
export { type Actual, actualOf, type Prediction } from './actuals.js';
export { compareRuns } from './compare.js';
export { compareVersions, describeEra, erasOf, type VersionComparison } from './eras.js';
export { estimateCost, type TableSize } from './estimate.js';
export { datasetsRead, jobRuntime, keysOf } from './job-runtime.js';
export { figureOf, METRICS, ORIGINS, summarise, typical } from './statistics.js';
export type * from './version-list.js';
export type { NodeMeasure, NodeRelation } from './node-measure.js';
