export type * from './answer.js';
export type * from './logs.js';
export { type Intent, Operation, type OperationOf, OPERATIONS, Thread } from './operation.js';
export type * from './world.js';
export { performOperation, type Reading } from './perform.js';
export { readWords } from './words/read.js';
export { NOT_INDEXED } from './outcome.js';
