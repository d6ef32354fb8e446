export { backUpData, existingDataDir, restoreData } from './backup.js';
export { holdDataDir } from './hold.js';
export { prune, type Pruned, readRetention, type Retention } from './prune.js';
