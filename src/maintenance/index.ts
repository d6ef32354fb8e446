export { backUpData, existingDataDir, restoreData } from './backup.js';
export { type Hold, holdDataDir } from './hold.js';
export { prune, type Pruned, readRetention, type Retention } from './prune.js';
