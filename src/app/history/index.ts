export { type History, type HistoryStatus, openHistory, type Snapshot } from './history.js';
export { githubKey, repositoryKeyOf } from './keys.js';
