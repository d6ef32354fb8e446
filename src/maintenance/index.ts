export { backUpData, existingDataDir, restoreData } from './backup.js';
export { type Hold, holdDataDir } from './hold.js';
export { prune, type Pruned, type PruneOptions } from './prune.js';
export { readRetention, type Retention } from './retention.js';
