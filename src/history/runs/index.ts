export { assetRuns, type AssetRunWindow, isTrialDataset, type RunSubject } from './asset-runs.js';
export { type ModelRuntime, modelRuntime, versionedRuns, versionsThatRan } from './model-runtime.js';
export { withWarehouse } from './with-warehouse.js';
export { ACTUALS_EXPIRE_MS, actualsOf, predictionsOf } from './actuals.js';
