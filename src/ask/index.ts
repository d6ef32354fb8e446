export type * from './answer.js';
export type * from './logs.js';
export { type Intent, Operation, type OperationOf, OPERATIONS, Thread } from './operation.js';
export type * from './world.js';
