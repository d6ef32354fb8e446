export { ingestArtifact, ingestArtifactFiles, ingestUpload } from './artifacts.js';
export { ingestEventFiles } from './event-files.js';
export { ingestEvents, MAX_EVENT_BYTES } from './events.js';
export { storedArtifacts, withStoredArtifacts } from './stored-artifacts.js';
