export { type EventsIngested, type FileFault, ingestEventFiles } from './event-files.js';
export { ingestEvents, MAX_EVENT_BYTES } from './events.js';
