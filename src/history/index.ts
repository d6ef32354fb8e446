export { isPoint, lineageAsOf, POINT_FORMS, snapshotAsOf, timeOf, withHistory } from './as-of.js';
export { type History, type HistoryStatus, openHistory, placesIn, type Snapshot } from './history.js';
export { indexCheckout, indexMirror, type IndexProgress } from './indexer.js';
export { githubIdIn, githubKey, repositoryKeyOf } from './keys.js';
