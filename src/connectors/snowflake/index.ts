export { observeQueryText, observeReads, observeWrites } from './access.js';
export { observeDependencies, observeTables, observeViews, ViewSources } from './catalog.js';
export { type ReaderRule, Readers } from './readers.js';
export { LateFigures, observeRuns } from './runs.js';
