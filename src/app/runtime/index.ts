export { assetRuns, type AssetRunWindow, type RunSubject } from './asset-runs.js';
