export { type EventFault, parseEvent } from './event.js';
export { mergeFacts, type EventRun } from './facts.js';
export { namesDatasets, observeRun } from './observe.js';
export { type ReducedEvent, reduceEvent } from './reduce.js';
